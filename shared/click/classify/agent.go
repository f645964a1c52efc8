package classify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/medama-io/go-useragent"

	"waypost/shared/click"
)

// Agent is what a User-Agent header says.
type Agent struct {
	Browser, System, Device string
	// Bot is any program other than a person's browser.
	Bot bool
	// Crawler is a bot that follows links of its own accord: a search engine, a scanner, or a chat's preview
	// fetcher. The other bots are plain HTTP tools, which fetch what their user told them to.
	Crawler bool
	// Unfurler is a crawler that makes the preview of a link in a chat or a social network.
	Unfurler bool
	// Fingerprint stands for the whole header, and is the same in every process.
	Fingerprint uint64
}

// marker is a lower-case piece of a header, and the name that it stands for.
type marker struct{ text, name string }

// nameIn returns the name of the first marker that the lower-case header contains, or "".
func nameIn(header string, markers []marker) string {
	if i := slices.IndexFunc(markers, func(m marker) bool { return strings.Contains(header, m.text) }); i >= 0 {
		return markers[i].name
	}
	return ""
}

func containsAny(header string, pieces ...string) bool {
	return slices.ContainsFunc(pieces, func(piece string) bool { return strings.Contains(header, piece) })
}

// inAppBrowsers are those that the library takes for the browser that they are built on.
var inAppBrowsers = []marker{
	{"instagram", "Instagram"}, {"fban/", "Facebook"}, {"fbav/", "Facebook"}, {"linkedinapp", "LinkedIn"},
	{"musical_ly", "TikTok"}, {"bytedancewebview", "TikTok"}, {"snapchat", "Snapchat"},
	{"micromessenger", "WeChat"}, {" line/", "LINE"},
}

func parseAgent(parser *useragent.Parser, header string) Agent {
	lower := strings.ToLower(strings.TrimSpace(header))
	agent := Agent{Fingerprint: xxhash.Sum64String(header)}
	if name, crawler := identifyBot(lower); name != "" {
		agent.Bot, agent.Crawler, agent.Unfurler = true, crawler, crawler && unfurls(lower)
		agent.Browser, agent.System, agent.Device = name, click.Unknown, "bot"
		return agent
	}
	agent.Browser = cmp.Or(nameIn(lower, inAppBrowsers), string(parser.Parse(strings.ToValidUTF8(header, "")).Browser()), click.Unknown)
	agent.System = cmp.Or(nameIn(lower, systems), click.Unknown)
	agent.Device = deviceOf(lower, agent.System)
	return agent
}
