package classify

import (
	"cmp"
	"slices"
	"strings"

	"waypost/shared/click"
)

// namedUnfurlers get their own line in the statistics. The order matters: Telegram's and Apple's fetchers also call themselves Twitterbot.
var namedUnfurlers = []marker{
	{"telegrambot", "Telegram"}, {"facebot twitterbot", "iMessage"}, {"twitterbot", "X"},
	{"facebookexternalhit", "Facebook"}, {"slackbot", "Slack"}, {"slack-imgproxy", "Slack"},
	{"discordbot", "Discord"}, {"linkedinbot", "LinkedIn"}, {"skypeuripreview", "Teams"},
	{"microsoftpreview", "Teams"}, {"mastodon/", "Mastodon"}, {"bluesky cardyb", "Bluesky"},
	{"redditbot", "Reddit"}, {"pinterestbot", "Pinterest"}, {"mattermost-bot", "Mattermost"},
	{"synapse (bot", "Matrix"}, {"viberbot", "Viber"}, {"snap url preview", "Snapchat"},
	{"google-pagerenderer", "Google Messages"}, {"googlemessages", "Google Messages"},
	{"kakaotalk-scrap", "KakaoTalk"}, {"vkshare", "VK"}, {"iframely", "Iframely"}, {"embedly", "Embedly"},
	{"discourse forum onebox", "Discourse"},
}

// namedCrawlers are the other crawlers that get their own line.
var namedCrawlers = []marker{
	{"googlebot", "Googlebot"}, {"bingbot", "Bingbot"}, {"applebot", "Applebot"},
	{"gptbot", "GPTBot"}, {"claudebot", "ClaudeBot"}, {"bytespider", "Bytespider"}, {"scrapy", "Scrapy"},
	{"headlesschrome", "Headless Chrome"},
}

// chatApps fetch a preview under their bare name. Further on in a header, the same name is their in-app browser. Signal passes for WhatsApp.
var chatApps = map[string]string{"whatsapp": "WhatsApp", "viber": "Viber"}

// tools are command-line clients and languages' libraries, by the first word of their header.
var tools = map[string]string{
	"curl": "curl", "libcurl": "curl", "wget": "Wget", "wget2": "Wget", "httpie": "HTTPie", "postmanruntime": "Postman",
	"python": "Python", "python-requests": "Python", "python-urllib": "Python", "python-urllib3": "Python", "python-httpx": "Python",
	"python-httplib2": "Python", "pycurl": "Python", "aiohttp": "Python",
	"go-http-client": "Go", "go-resty": "Go", "fasthttp": "Go",
	"java": "Java", "java-http-client": "Java", "apache-httpclient": "Java", "reactornetty": "Java", "okhttp": "OkHttp",
	"node": "Node.js", "node-fetch": "Node.js", "undici": "Node.js", "axios": "Node.js", "got": "Node.js", "node-superagent": "Node.js",
	"ruby": "Ruby", "faraday": "Ruby", "http.rb": "Ruby", "rest-client": "Ruby", "typhoeus": "Ruby",
	"php": "PHP", "guzzlehttp": "PHP", "symfony": "PHP", "libwww-perl": "Perl", "http-tiny": "Perl",
	"xh": click.Unknown, "aria2": click.Unknown, "insomnia": click.Unknown, "bruno-runtime": click.Unknown, "deno": click.Unknown,
	"bun": click.Unknown, "dart": click.Unknown, "dalvik": click.Unknown, "ktor": click.Unknown, "ktor-client": click.Unknown,
	"reqwest": click.Unknown, "ureq": click.Unknown, "restsharp": click.Unknown, "hackney": click.Unknown, "mint": click.Unknown,
	"req": click.Unknown, "": click.Unknown,
}

// crawlerWords say what a program does. No browser has one.
var crawlerWords = []string{
	"bot", "crawl", "spider", "scrap", "scan", "monitor", "uptime", "check", "preview", "fetcher", "archiv", "index", "validat", "verif",
	"inspect", "audit", "analyz", "probe", "survey", "synthetic", "headless", "phantomjs", "selenium", "playwright", "puppeteer",
	"lighthouse", "screenshot", "thumbnail", "favicon", "proxy", "feeds", "feedly", "rss", "parser", "research", "-user", "agent",
}

// lookAlikes removes the names of a phone maker, a television box and a web view, which hold one of those words.
var lookAlikes = strings.NewReplacer("cubot", "", "magenta", "", "agentweb", "")

// disguised are services that add only their name to a browser's header.
var disguised = []string{
	"google-", "-google", "googleother", "google web", "pingdom", "gtmetrix", "ptst/", "datadog", "newrelic", "dareboost", "prerender",
	"appinsights", "hotjar",
}

// identifyBot returns the name of the program that sent a lower-case header, which may be click.Unknown, or "" for a
// person's browser. No list holds every crawler, so whatever lacks the narrow shape of a browser's header is a bot.
func identifyBot(header string) (name string, crawler bool) {
	product := productOf(header)
	if name := cmp.Or(nameIn(header, namedUnfurlers), nameIn(header, namedCrawlers), chatApps[product]); name != "" {
		return name, true
	}
	if name, ok := tools[product]; ok {
		// Some libraries give their own home page, so an address does not make a crawler here.
		return name, hasCrawlerWord(header[len(product):]) || strings.Contains(header, "+http")
	}
	if strings.Contains(header, "powershell/") { // it starts like a browser's
		return "PowerShell", false
	}
	if !shapedLikeBrowser(product, header) || hasCrawlerWord(header) || hasAddress(header) || containsAny(header, disguised...) {
		return click.Unknown, true
	}
	return "", false
}

// unfurls reports whether a crawler's lower-case header is that of a preview fetcher, by its name or by what it says it does.
func unfurls(header string) bool {
	return nameIn(header, namedUnfurlers) != "" || chatApps[productOf(header)] != "" ||
		containsAny(header, "linkpreview", "link preview", "link-preview", "urlpreview", "url preview", "unfurl", "opengraph")
}

// productOf returns the first word of a header.
func productOf(header string) string {
	if end := strings.IndexAny(header, "/ "); end >= 0 {
		return header[:end]
	}
	return header
}

func shapedLikeBrowser(product, header string) bool {
	switch {
	case product == "opera" || product == "ucweb" || product == "lynx" || product == "w3m" || product == "links" || product == "elinks":
		return true
	case containsAny(header, "hbbtv/", "nettv/", "midp-", "up.browser/"): // televisions and feature phones start with their maker's name
		return true
	case product != "mozilla": // and so do some Android phones
		return strings.Contains(header, "android") && strings.Contains(header, "webkit") && !strings.Contains(header, "compatible")
	case containsAny(header, "(compatible", "compatible;"): // how a crawler introduces itself, and long ago these two
		return strings.Count(header, "compatible") == 1 && containsAny(header, "compatible; msie ", "compatible; konqueror")
	}
	return containsAny(header, "webkit", "gecko", "trident/", "presto/", "khtml", "servo/")
}

func hasCrawlerWord(header string) bool {
	return containsAny(lookAlikes.Replace(header), crawlerWords...)
}

// hasAddress reports whether a header holds a web or mail address, which crawlers give so that a site's owner can reach them.
func hasAddress(header string) bool {
	if containsAny(header, "http:", "https:", "www.") {
		return true
	}
	words := strings.FieldsFunc(header, func(r rune) bool { return strings.ContainsRune(" /;,()[]", r) })
	return slices.ContainsFunc(words, func(word string) bool {
		dot := strings.LastIndexByte(word, '.')
		// Internet Explorer lists .NET, and apps give ids such as com.example.app.
		return dot > 0 && !strings.HasPrefix(word, "com.") && slices.Contains([]string{"com", "net", "org", "io", "ai", "co", "de", "fr", "ru"}, word[dot+1:])
	})
}
