package compat_test

import (
	"encoding/json"
	"encoding/xml"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"waypost/control/internal/compat/script"
	"waypost/e2e/stack"
	"waypost/shared/store/storetest"
)

func (m *team) yourls(t *testing.T, query string) stack.Response {
	t.Helper()
	return m.client.Get(t, "/yourls-api.php?signature="+m.key+"&"+query)
}

// The answers are written from YOURLS's source. Their slashes are escaped when they are compared.
func testYOURLSAnswers(t *testing.T, m *team) {
	m.visit(t, m.add(t, "ya", "https://example.com/a", "A"), 2, 1)
	m.add(t, "yb", "https://example.com/b", "")
	const (
		a       = `{"shorturl":"https://sho.example/ya","url":"https://example.com/a","title":"A","timestamp":"2026-03-04 05:06:07","ip":"","clicks":3}`
		b       = `{"shorturl":"https://sho.example/yb","url":"https://example.com/b","title":"https://example.com/b","timestamp":"2026-03-04 05:07:07","ip":"","clicks":0}`
		sums    = `"stats":{"total_links":2,"total_clicks":3},"statusCode":"200","message":"success"}`
		noStats = "Need either XML or JSON format for stats"
		expand  = `{"keyword":"ya","shorturl":"https://sho.example/ya","longurl":"https://example.com/a","title":"A","message":"success","statusCode":"200"}`
		unknown = `Unknown or missing "action" parameter`
	)
	failed := func(code, message string) string {
		return `{"status":"fail","code":"error:` + code + `","message":"` + message + `","errorCode":"400","statusCode":"400"`
	}
	for _, c := range []struct {
		query        string
		status       int
		json, simple string
	}{
		{"action=version", 200, `{"version":"1.10.5"}`, "1.10.5"},
		{"action=version&db=1", 200, `{"version":"1.10.5","db_version":"507"}`, "1.10.5"},
		{"action=delete", 400, `{"errorCode":"400","message":"Unknown or missing \"action\" parameter"}`, unknown},
		{"action=expand&shorturl=ya", 200, expand, "https://example.com/a"},
		{"action=expand&shorturl=https://sho.example/ya", 200, expand, "https://example.com/a"},
		{"action=expand&shorturl=no", 404, `{"keyword":"no","message":"Error: short URL not found","errorCode":"404"}`, "not found"},
		{"action=expand", 404, `{"keyword":"","message":"Error: short URL not found","errorCode":"404"}`, "not found"},
		{"action=url-stats&shorturl=ya", 200, `{"statusCode":"200","message":"success","link":` + a + `}`, noStats},
		{"action=url-stats&shorturl=%00", 404, `{"statusCode":"404","message":"Error: short URL not found"}`, noStats},
		{"action=db-stats", 200, `{"db-` + sums[1:], noStats},
		{"action=stats", 200, `{` + sums, noStats},
		{"action=stats&limit=99999999999", 200, `{"links":{"link_1":` + a + `,"link_2":` + b + `},` + sums, noStats},
		{"action=stats&limit=1&filter=bottom", 200, `{"links":{"link_1":` + b + `},` + sums, noStats},
		{"action=stats&limit=5x&filter=last&start=1", 200, `{"links":{"link_1":` + a + `},` + sums, noStats},
		{"action=stats&limit=5&filter=rand&start=2", 200, `{` + sums, noStats},
		{"action=shorturl", 400, failed("nourl", "Missing or malformed URL") + "}", ""},
		{"action=shorturl&url=https://", 400, failed("nourl", "Missing or malformed URL") + "}", ""},
		{"action=shorturl&url=javascript:alert(1)", 400, failed("nourl", "Missing or malformed URL") + "}", ""},
		{"action=shorturl&url=https://sho.example/ya", 400, failed("noloop", "URL is a short URL") + "}", ""},
		{"action=shorturl&url=ya", 400, failed("noloop", "URL is a short URL") + "}", ""},
		{"action=shorturl&url=https://example.com/c&keyword=yourls-api.php", 400, failed("keyword", "Short URL yourls-api.php already exists in database or is reserved") + "}", ""},
		{"action=shorturl&url=https://example.com/c&keyword=ya", 400, failed("keyword", "Short URL ya already exists in database or is reserved") + "}", ""},
		{"action=shorturl&url=https://example.com/c&keyword=api", 400, failed("keyword", "Short URL api already exists in database or is reserved") + "}", ""},
		{"action=shorturl&url=https://example.com/a&keyword=yb&title=Other", 400, failed("url", "https://example.com/a already exists in database (short URL: sho.example/ya)") +
			`,"url":{"keyword":"ya","url":"https://example.com/a","title":"A","date":"2026-03-04 05:06:07","ip":"","clicks":3},"title":"A","shorturl":"https://sho.example/ya"}`,
			"https://sho.example/ya"},
		{"action=version&signature=wrong", 403, `{"message":"Please log in","errorCode":"403","callback":""}`, "Please log in"},
		{"action=version&timestamp=1772600767", 403, `{"message":"Please log in","errorCode":"403","callback":""}`, "Please log in"},
		{"signature=&username=a&password=b", 403, `{"message":"Invalid username or password","errorCode":"403","callback":""}`, "Invalid username or password"},
	} {
		equal(t, c.query, m.yourls(t, c.query+"&format=json").Expect(t, c.status).Body, strings.ReplaceAll(c.json, "/", `\/`))
		equal(t, c.query, m.yourls(t, c.query+"&format=simple").Expect(t, c.status).Body, c.simple)
	}

	long := "https://example.com/" + strings.Repeat("x", 41)
	made := `{"status":"success","code":"","message":"` + long[:55] + `[...] added to database","errorCode":"","statusCode":"200",` +
		`"url":{"keyword":"yc","url":"` + long + `","title":"\u00e9 \ud83d\ude00","date":"2026-03-04 05:08:07","ip":"192.0.2.1"},"title":"\u00e9 \ud83d\ude00","shorturl":"https://sho.example/yc"}`
	equal(t, "a new link", m.yourls(t, "action=shorturl&format=json&keyword=yc&title=%C3%A9+%0A+%F0%9F%98%80&url="+long).Expect(t, 200).Body, strings.ReplaceAll(made, "/", `\/`))
}

func testYOURLSFormats(t *testing.T, m *team) {
	const (
		declaration = `<?xml version="1.0" encoding="UTF-8"?>` + "\n"
		badCallback = `{"errorCode":"400","error":"Invalid callback parameter"}`
	)
	for _, c := range []struct {
		query       string
		status      int
		media, body string
	}{
		{"action=db-stats", 200, "application/xml", declaration +
			"<root><db-stats><total_links>0</total_links><total_clicks>0</total_clicks></db-stats><statusCode>200</statusCode><message>success</message></root>\n"},
		{"signature=", 403, "application/xml", declaration + "<root><message>Please log in</message><errorCode>403</errorCode><callback></callback></root>\n"},
		{"action=version&callback=<a>%26", 200, "application/xml", declaration + "<root><version>1.10.5</version><callback>&lt;a&gt;&amp;</callback></root>\n"},
		{"action=other", 400, "application/xml", declaration + `<root><errorCode>400</errorCode><message>Unknown or missing "action" parameter</message></root>` + "\n"},
		{"action=version&format=other", 200, "text/plain", "1.10.5"},
		{"action=version&format=json&callback=f", 200, "application/json", `{"version":"1.10.5","callback":"f"}`},
		{"action=version&format=jsonp&jsonp=$.my_f1", 200, "application/javascript", `$.my_f1({"version":"1.10.5","callback":"$.my_f1"})`},
		{"action=version&format=jsonp", 200, "application/javascript", `({"version":"1.10.5"})`},
		{"signature=&format=jsonp&callback=f", 403, "application/javascript", `f({"message":"Please log in","errorCode":"403","callback":"f"})`},
		{"signature=&format=jsonp", 400, "application/javascript", badCallback},
		{"action=version&format=jsonp&callback=u2028", 400, "application/javascript", badCallback},
		{"action=version&format=jsonp&callback=f%0A", 400, "application/javascript", badCallback},
		{"action=shorturl&url=https://example.com/&keyword=unmade&format=jsonp&callback=alert(1)//", 400, "application/javascript", badCallback},
		{"action=expand&shorturl=unmade&format=simple", 404, "text/plain", "not found"},
	} {
		r := m.yourls(t, c.query).Expect(t, c.status)
		equal(t, c.query, r.Header.Get("Content-Type")+" "+r.Body, c.media+"; charset=utf-8 "+c.body)
	}
}

func testYOURLSRequests(t *testing.T, m *team) {
	const path = "/yourls-api.php?action=version&format=simple"
	m.client.Post(t, path, "action=shorturl&keyword=form&url=https://example.com/a;b?p=5%&signature="+m.key).Expect(t, 200)
	equal(t, "a URL that was not encoded", m.yourls(t, "action=expand&format=simple&shorturl=form").Body, "https://example.com/a;b?p=5%")

	multipart := "--b\r\nContent-Disposition: form-data; name=\"signature\"\r\n\r\n" + m.key + "\r\n--b--\r\n"
	m.client.With("Content-Type", "multipart/form-data; boundary=b").Post(t, path, multipart).Expect(t, 200)
	m.client.Post(t, path, "signature="+m.key+"&title="+strings.Repeat("x", 64<<10)).Expect(t, 413)

	for query, code := range map[string]string{"keyword=a%3Fb": "error:keyword", "title=" + strings.Repeat("x", 501): "error:invalid_request", "title=%ff": "error:invalid_request"} {
		r := m.yourls(t, "action=shorturl&format=json&url=https://example.com/&"+query).Expect(t, 400)
		equal(t, "the code of a refusal", stack.Decode[struct{ Code string }](t, r).Code, code)
	}
}

func TestAnyTextStaysTextInYOURLS(t *testing.T) {
	t.Parallel()
	m := newWorld(t, storetest.Standalone(t), "yourls").team(t)
	pieces := rapid.SampledFrom([]string{"<", ">", "&", `"`, "'", `\`, "/", "]]>", "&amp;", "\r\n", "\u2028", "é", "😀", "a", " ", "%", ";"})
	rapid.Check(t, func(r *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(r, "text"), "")
		for format, decode := range map[string]func([]byte, any) error{"xml": xml.Unmarshal, "json": json.Unmarshal} {
			var got struct {
				Callback string `xml:"callback"`
			}
			body := m.yourls(t, "action=version&format="+format+"&callback="+url.QueryEscape(text)).Body
			if err := decode([]byte(body), &got); err != nil || got.Callback != text {
				r.Fatalf("%s reads as %q, %v", body, got.Callback, err)
			}
		}
	})
}

func TestAQueryLosesNoValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		encoded, raw := rapid.String().Draw(t, "encoded"), rapid.StringMatching(`[%;=?/xyz]*`).Draw(t, "raw")
		values, err := script.ParseQuery("a=" + url.QueryEscape(encoded) + "&b=" + raw)
		if err != nil || values.Get("a") != encoded || values.Get("b") != raw {
			t.Fatalf("got %q, %v", values, err)
		}
	})
}
