package shlink

import (
	"cmp"
	"strings"

	"waypost/shared/click"
)

var (
	platforms = map[string]string{
		"Windows": "Windows NT 10.0", "macOS": "Macintosh; Intel Mac OS X 10_15_7", "Linux": "X11; Linux x86_64", "ChromeOS": "X11; CrOS x86_64 0.0",
		"Android": "Linux; Android 10; K", "iOS": "iPhone; CPU iPhone OS 18_0 like Mac OS X",
	}
	// brands follow Chrome's part of the header.
	brands = map[string]string{"Chrome": "", "Edge": " Edg/1.0", "Opera": " OPR/1.0", "Vivaldi": " Vivaldi/1.0"}
)

// userAgent returns a stand-in for the header, which is not kept. Shlink's clients draw their charts of browsers and systems from it.
func userAgent(c click.Click) string {
	if c.Bot {
		return c.Browser + " bot"
	}
	platform, form := cmp.Or(platforms[c.System], click.Unknown), ""
	switch {
	case c.Device == "mobile":
		form = "Mobile "
	case c.Device == "tablet" && c.System == "iOS":
		platform = "iPad; CPU OS 18_0 like Mac OS X"
	case c.Device == "tv":
		platform += "; SmartTV"
	}
	start := "Mozilla/5.0 (" + platform + ") "
	const webKit = "AppleWebKit/537.36 (KHTML, like Gecko) "
	if brand, ok := brands[c.Browser]; ok {
		return start + webKit + "Chrome/1.0 " + form + "Safari/537.36" + brand
	}
	switch c.Browser {
	case "Firefox":
		if c.System == "Android" {
			platform = "Android 10; " + cmp.Or(strings.TrimSpace(form), "Tablet")
		}
		return "Mozilla/5.0 (" + platform + "; rv:1.0) Gecko/20100101 Firefox/1.0"
	case "Samsung Browser":
		return start + webKit + "SamsungBrowser/1.0 Chrome/1.0 " + form + "Safari/537.36"
	case "Safari":
		return start + webKit + "Version/1.0 " + form + "Safari/537.36"
	}
	return start + webKit + form + c.Browser + "/1.0"
}
