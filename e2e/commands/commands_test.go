package commands

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"waypost/deploy/local"
	"waypost/e2e/stack"
)

// shell runs waypost with an environment.
type shell struct {
	*testing.T
	env []string
}

func (sh shell) exit(code int, args ...string) stack.Result {
	sh.Helper()
	result := stack.Run(sh, sh.env, "waypost", args...)
	if result.ExitCode != code {
		sh.Fatalf("waypost %q: exit code %d, want %d\n%s%s", args, result.ExitCode, code, result.Stdout, result.Stderr)
	}
	return result
}

func (sh shell) run(args ...string) string {
	sh.Helper()
	return strings.TrimSuffix(sh.exit(0, args...).Stdout, "\n")
}

// match returns the pattern's groups.
func (sh shell) match(text, pattern string) []string {
	sh.Helper()
	groups := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if groups == nil {
		sh.Fatalf("no match for %s in:\n%s", pattern, text)
	}
	return groups
}

func (sh shell) links(args ...string) (links []stack.Link) {
	sh.Helper()
	stack.Must(sh, json.Unmarshal([]byte(sh.run(slices.Concat([]string{"list", "--json"}, args)...)), &links))
	return links
}

func TestCommands(t *testing.T) {
	stack.Each(t, stack.Options{Flags: []string{"--rate-limits=false"}}, func(t *testing.T, s *stack.Stack) {
		accounts := 0
		for name, test := range map[string]func(shell, *stack.Stack, stack.Client){
			"a link is made, charted, edited and deleted":         lifeOfALink,
			"a campaign's links are made, changed and printed":    campaignLinks,
			"a stranger manages a link with its token":            withoutAccount,
			"files go in and out, and failed rows are no success": files,
			"a poll is made, voted in, closed and deleted":        lifeOfAPoll,
			"a room is made, presented, reset and exported":       lifeOfARoom,
			"the other kinds of poll are answered and moderated":  otherKindsOfPoll,
		} {
			accounts++
			t.Run(name, func(t *testing.T) {
				owner := s.SignUp(t, fmt.Sprintf("owner%d@example.com", accounts))
				test(shell{t, []string{"WAYPOST_SERVER=" + s.URL + "/", "WAYPOST_KEY=" + owner.Token, "WAYPOST_PASSWORD=stray"}}, s, owner)
			})
		}
	})
}

func lifeOfALink(sh shell, s *stack.Stack, owner stack.Client) {
	short := sh.run("shorten", "example.com/tea", "-a", "tea", "--title", "Tea\u202e", "--tag", "a, b", "--tag", "c", "--expires", "30d", "--max-visits", "9")
	sh.match(short, "^"+s.URL+"/tea$")
	stack.Must(sh, s.Client().With("User-Agent", "curl/8").Get(sh, "/tea").Leads("https://example.com/tea"))
	owner.AwaitClicks(sh, sh.links()[0], 1)
	sh.match(sh.run("list", "te", "--tag", "a, b"), `/tea +1  until [\d-]+  https://example.com/tea  Tea� #a, b #c$`)
	sh.match(sh.run("stats", short), `(?s)Clicks: 1 .*█.*Browsers\n  curl  1  100%`)
	sh.match(sh.run("clicks", short), `^at,link,short_url,[^\n]*\n[^\n]*,`+short+`,true,curl,[^\n]*,link\s*$`)
	sh.match(sh.run("clicks", "--tag", "c", "--no-bots", "--json"), `^\{"items":\[\s*\]\}\s*$`)
	sh.match(sh.run("stats", "--no-bots", "--json"), `"clicks": 0,\s+"bots": 0`)
	sh.match(sh.run("stats", "--tag", "c", "--group", "tag", "--compare"), `(?s)^All links with tag c\nClicks: 1 \(was 0\) .*TAG +CLICKS +CHANGE +VISITORS\na, b +1 +was 0 +0\nc +1 `)
	sh.match(sh.run("stats", "tea", short, "--group", "link"), `LINK +CLICKS +VISITORS\n`+short+` +1 +0\n\n`)

	picture := filepath.Join(sh.TempDir(), "tea.PNG")
	sh.match(sh.exit(0, "qr", "tea", "-o", picture).Stderr, "phone cannot reach")
	saved, err := os.ReadFile(picture)
	stack.Must(sh, err)
	sh.match(string(saved[:4]), "PNG")
	sh.match(sh.run("qr", "tea"), "█▀▀▀▀▀█")

	edited := sh.run("edit", "tea", "--url", "example.com/coffee", "--title", "", "--tag", "", "--expires", "never", "--max-visits", "", "--disabled", "--json")
	sh.match(edited, `(?s)coffee",\s+"title": "",\s+"tags": \[\],.*"expires_at": null.*"disabled"`)
	if strings.Contains(edited, "max_visits") {
		sh.Errorf("the limit was not cleared: %s", edited)
	}
	sh.match(sh.run("edit", "tea", "--enabled"), "active")

	sh.match(sh.exit(1, "shorten", "example.com", "-a", "tea", "--json").Stdout, `"error":"alias_taken"`)
	for _, wrong := range []string{"mistyped", "", "https://elsewhere.example/tea"} {
		sh.match(sh.exit(1, "delete", "tea", wrong).Stderr, "No link")
	}
	sh.match(sh.run("delete", "tea"), "Deleted "+short)
	sh.match(sh.run("list", "--json"), `^\[\]$`)
}

func withoutAccount(sh shell, s *stack.Stack, _ stack.Client) {
	sh.env = []string{"WAYPOST_SERVER=" + s.URL}
	kept := sh.match(sh.exit(0, "shorten", "example.com/mine").Stderr, `id (\w+) .* --key (\w+)`)
	sh.match(sh.exit(1, "delete", kept[1]).Stderr, "WAYPOST_KEY")
	sh.match(sh.run("edit", kept[1], "--key", kept[2], "--title", "Mine"), "Mine")
	sh.run("delete", kept[1], "--key", kept[2])
}

func files(sh shell, _ *stack.Stack, _ stack.Client) {
	in, out := filepath.Join(sh.TempDir(), "in.csv"), filepath.Join(sh.TempDir(), "out.json")
	file := "url;created\nexample.com/dated;03/04/2025\n"
	for i := range 120 {
		file += fmt.Sprintf("example.com/%d\n", i)
	}
	stack.Must(sh, os.WriteFile(in, []byte(file), 0o600))
	sh.match(sh.exit(3, "import", in, "--dry-run").Stdout, `(?s)2  invalid_request .*3 April or 4 March.*120 created, 0 unchanged, 1 failed.*dry run`)
	sh.match(sh.run("import", in, "--date-order", "mdy"), "121 created")
	if some, all := len(sh.links("-n", "105")), len(sh.links("--all")); some != 105 || all != 121 {
		sh.Errorf("listed %d and %d links, want 105 and 121", some, all)
	}
	sh.match(sh.run("export"), "^\ufeffkey,domain,")
	sh.run("export", "-o", out)
	sh.exit(1, "export", "-o", out, "--key", "wpk_wrong") // which must leave the good file alone
	sh.match(sh.run("import", out, "--json"), `(?s)"waypost".*"unchanged": 121`)
}

func otherKindsOfPoll(sh shell, _ *stack.Stack, _ stack.Client) {
	rating := sh.run("polls", "create", "How was it?", "--kind", "rating", "--scale", "3")
	sh.run("polls", "vote", rating, "3")
	sh.match(sh.run("polls", "results", rating), `Average: 3\.00`)

	cloud := sh.run("polls", "create", "In a word?", "--kind", "words")
	sh.run("polls", "vote", cloud, "--word", "fast, small", "--word", "rude")
	sh.run("polls", "moderate", cloud, "--remove-word", "RUDE")
	sh.match(sh.run("polls", "results", cloud), `\n\n  fast, small  1  100%  █+$`)

	asking := sh.run("polls", "create", "Ask away", "--kind", "questions", "--moderated")
	entry := sh.match(sh.run("polls", "ask", asking, "Why?"), `(\w+) is waiting`)[1]
	sh.run("polls", "moderate", asking, "--approve", entry)
	sh.run("polls", "upvote", asking, entry)
	sh.match(sh.run("polls", "moderate", asking), `1 ▲ +shown +Why\?`)

	quiz := sh.run("polls", "create", "Which is prime?", "4", "7", "--correct", "2", "--waiting")
	sh.run("polls", "start", quiz)
	sh.run("polls", "vote", quiz, "2", "--nickname", "Otter")
	sh.run("polls", "close", quiz)
	sh.match(sh.run("polls", "results", quiz), `(?s)Right answer: 7.*1000  Otter`)
}

func lifeOfAPoll(sh shell, _ *stack.Stack, _ stack.Client) {
	page := sh.run("polls", "create", "Which drink?", "Tea", "Milk, warm", "Water", "--ranked", "--closes", "2h")
	sh.run("polls", "vote", page, "2", "1")
	sh.match(sh.exit(1, "polls", "vote", page, "4").Stderr, "no option 4")
	sh.run("polls", "close", page)
	sh.match(sh.exit(1, "polls", "vote", page, "1", "--json").Stdout, "poll_closed")
	sh.match(sh.run("polls", "results", page+"/results"), `(?s)\(closed\).*2\. Milk, warm  1  100%.*Schulze: Milk, warm`)
	sh.match(sh.run("polls"), `ranked +closed +1  Which drink\?`)
	sh.match(sh.run("polls", "reopen", page), "is open")
	sh.run("polls", "vote", page, "1")
	sh.match(sh.run("polls", "results", page), `(?s)Voters: 2.*was reopened on`)
	sh.match(sh.run("polls", "reset", page), "starts run 2")
	sh.match(sh.run("polls", "runs", page), `(?s)1 .* 2\n2 .* - +0`)
	sh.match(sh.run("polls", "runs", page, "1"), "Voters: 2")
	sh.match(sh.run("polls", "export", page), `run,started_at,ended_at,title,voters,option`)
	sh.match(sh.run("polls", "duplicate", page), `http://`)
	aliased := sh.run("polls", "create", "Again?", "Yes", "No", "--alias", "lecture")
	sh.match(aliased, `/lecture$`)
	sh.match(sh.run("polls", "results", aliased+"/results"), `Again\?`)
	sh.run("polls", "delete", page)
	sh.exit(1, "polls", "results", page)
}

func freeAddress(t *testing.T) string {
	port, err := local.FreePort()
	stack.Must(t, err)
	return fmt.Sprintf("127.0.0.1:%d", port)
}

func TestAMistakeIsNamedAndIsNoSuccess(t *testing.T) {
	sh := shell{t, []string{"WAYPOST_SERVER=http://" + freeAddress(t)}}
	for line, want := range map[string]string{
		"list":                         "no answer from",
		"list --server example.com":    "--server",
		"shorten x --expires 03/04/30": "--expires",
		"shorten x --rules [":          "--rules",
		"edit x":                       "something to change",
		"stats --filter colour=red":    "--filter",
		"qr x -o x.gif":                "--output",
		"import missing.csv":           "missing.csv",
	} {
		sh.match(sh.exit(1, strings.Fields(line)...).Stderr, want)
	}
	sh.exit(80, "shorten")
}

func TestTheShellIsToldOfCommandsAndFlags(t *testing.T) {
	sh := shell{T: t}
	sh.match(sh.run("completion", "bash"), "complete .*-C waypost waypost")
	sh.match(shell{t, []string{"COMP_LINE=waypost sho"}}.run(), "^shorten$")
	sh.match(shell{t, []string{"COMP_LINE=waypost import --dry"}}.run(), "^--dry-run$")
}
