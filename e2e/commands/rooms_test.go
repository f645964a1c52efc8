package commands

import (
	"os"
	"path/filepath"

	"waypost/e2e/stack"
)

func lifeOfARoom(sh shell, _ *stack.Stack, _ stack.Client) {
	file := filepath.Join(sh.TempDir(), "questions.json")
	stack.Must(sh, os.WriteFile(file, []byte(`[{"title": "How was it?", "kind": "rating"}]`), 0o600))
	address := sh.run("rooms", "create", "Week 1", "--questions", file)
	code := sh.match(address, `/(\d{8})$`)[1]
	quiz := sh.match(sh.run("rooms", "add", address, "Two and two?", "3", "4", "--correct", "2"), `2 +(\w+) +choice`)[1]
	sh.match(sh.exit(1, "rooms", "present", code, "3").Stderr, "no question 3")
	sh.match(sh.run("rooms", "present", code[:4]+" "+code[4:], "2", "--voting"), `open +Two and two`)
	sh.run("polls", "vote", quiz, "2", "--nickname", "Owl")
	sh.match(sh.run("rooms", "present", code, "--no-voting", "--results"), `1 +closed, shown`)
	sh.match(sh.run("rooms", "edit", code, "--order", "2,1"), `1 +`+quiz)
	sh.match(sh.run("rooms", "remove", code, "2"), `Two and two\?$`)
	sh.match(sh.run("rooms", "reset", code), `0 +closed`)
	sh.match(sh.run("rooms", "leaderboard", code), "Players: 0")
	sh.match(sh.run("rooms", "export", code), `\n1,,,,leaderboard,1,Owl,1000,place 1\n2,1,`)
	twin := sh.run("rooms", "duplicate", code)
	sh.run("rooms", "delete", code)
	sh.match(sh.run("rooms"), `^CODE.*\n\d{8} .* 1 +`+twin+` +Week 1$`)
}
