package classify

import "waypost/shared/click"

// The order matters: Windows Phone also claims Android and iPhone, Android claims Linux, and iOS claims Mac OS X.
var systems = []marker{
	{"windows phone", "Windows"}, {"android", "Android"}, {"iphone", "iOS"}, {"ipad", "iOS"}, {"ipod", "iOS"},
	{"crios/", "iOS"}, {"fxios/", "iOS"}, {"edgios/", "iOS"}, {"windows", "Windows"}, {" cros ", "ChromeOS"},
	{"macintosh", "macOS"}, {"mac os x", "macOS"}, {"linux", "Linux"},
}

// televisions are the marks of sets and of the sticks and boxes that plug into them. Fire TV's models start with AFT.
var televisions = []string{
	"smarttv", "smart-tv", "smart_tv", "hbbtv", "googletv", "androidtv", "appletv", "nettv", "inettv", "tvbox", "mitv", "mibox",
	" tv ", " tv;", " tv)", " tv/", "_tv", "web0s", "netcast", "bravia", "viera", "vidaa", "roku", "crkey", "chromecast", "; aft",
}

// deviceOf returns the kind of device that a browser's lower-case header names.
func deviceOf(header, system string) string {
	switch {
	case containsAny(header, televisions...):
		return "tv"
	case containsAny(header, "ipad", "; tablet;", "(tablet;", "kindle", "playbook"): // Windows' "Tablet PC" is any laptop
		return "tablet"
	case containsAny(header, "mobi", "iphone", "ipod", "windows phone", "opera mini", "midp", "blackberry"):
		return "mobile"
	case system == "Android" || system == "iOS": // their browsers leave out "Mobile" on a large screen
		return "tablet"
	case system != click.Unknown || containsAny(header, "x11"):
		return "desktop"
	}
	return click.Unknown
}
