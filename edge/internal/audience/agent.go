package audience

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
	Bot                     bool
	// Preview is a bot that fetches a link to show it in a chat or a feed.
	Preview bool
	// Fingerprint stands for the whole header, and is the same in every process.
	Fingerprint uint64
}

// sign is a lower-case piece of a header that gives away a program which the library does not name.
type sign struct{ text, name string }

// The order matters: Telegram's and Apple's fetchers also call themselves Twitterbot.
var (
	previewSigns = []sign{
		{"telegrambot", "Telegram"}, {"facebot twitterbot", "iMessage"}, {"twitterbot", "X"},
		{"facebookexternalhit", "Facebook"}, {"slackbot", "Slack"}, {"slack-imgproxy", "Slack"},
		{"discordbot", "Discord"}, {"linkedinbot", "LinkedIn"}, {"skypeuripreview", "Teams"},
		{"microsoftpreview", "Teams"}, {"mastodon/", "Mastodon"}, {"bluesky cardyb", "Bluesky"},
		{"redditbot", "Reddit"}, {"pinterestbot", "Pinterest"}, {"mattermost-bot", "Mattermost"},
		{"synapse (bot", "Matrix"}, {"viberbot", "Viber"}, {"snap url preview", "Snapchat"},
		{"google-pagerenderer", "Google Messages"}, {"googlemessages", "Google Messages"},
		{"kakaotalk-scrap", "KakaoTalk"}, {"vkshare", "VK"}, {"iframely", "Iframely"}, {"embedly", "Embedly"},
	}
	botSigns = []sign{
		{"googlebot", "Googlebot"}, {"bingbot", "Bingbot"}, {"curl/", "curl"}, {"wget/", "Wget"},
		{"python-", "Python"}, {"go-http-client", "Go"}, {"java-http-client", "Java"}, {"node-fetch", "Node.js"},
		{"axios/", "Node.js"}, {"postmanruntime", "Postman"}, {"headlesschrome", "Headless Chrome"},
	}
	inAppSigns = []sign{
		{"instagram", "Instagram"}, {"fban/", "Facebook"}, {"fbav/", "Facebook"}, {"linkedinapp", "LinkedIn"},
		{"musical_ly", "TikTok"}, {"bytedancewebview", "TikTok"}, {"snapchat", "Snapchat"},
		{"micromessenger", "WeChat"}, {" line/", "LINE"},
	}
)

func parseAgent(parser *useragent.Parser, header string) Agent {
	lower := strings.ToLower(header)
	find := func(signs []sign) string {
		if i := slices.IndexFunc(signs, func(s sign) bool { return strings.Contains(lower, s.text) }); i >= 0 {
			return signs[i].name
		}
		return ""
	}
	preview := find(previewSigns)
	if strings.HasPrefix(lower, "whatsapp/") { // Signal too; further on in a header it is the in-app browser
		preview = "WhatsApp"
	}
	parsed := parser.Parse(strings.ToValidUTF8(header, ""))
	agent := Agent{Preview: preview != "", Fingerprint: xxhash.Sum64String(header)}
	if bot := cmp.Or(preview, find(botSigns)); bot != "" || parsed.IsBot() {
		agent.Bot, agent.Browser, agent.System, agent.Device = true, cmp.Or(bot, click.Unknown), click.Unknown, "bot"
		return agent
	}
	agent.Browser = cmp.Or(find(inAppSigns), string(parsed.Browser()), click.Unknown)
	agent.System = known(click.Systems(), string(parsed.OS()))
	agent.Device = known(click.Devices(), string(parsed.Device()))
	return agent
}

func known(names []string, name string) string {
	if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) }); i >= 0 {
		return names[i]
	}
	return click.Unknown
}
