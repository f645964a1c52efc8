package i18n

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"testing/fstest"

	"golang.org/x/text/feature/plural"
)

func TestEveryMessageInTheSourceIsInEveryLanguage(t *testing.T) {
	byFile, err := readCatalogs(files)
	if err != nil {
		t.Fatal(err)
	}
	for _, problem := range problems(usesInSource(t), byFile) {
		t.Error(problem)
	}
}

func TestTheCheckFindsEachKindOfMistake(t *testing.T) {
	uses := usesInTemplate(t, "a.html", `{{t "Absent"}} {{template "x" (t "Hello %s" .Name)}} {{tn (len .Cats) "%d cat" "%d cats"}}`)
	byFile, err := readCatalogs(fstest.MapFS{
		"messages/a.yaml": {Data: []byte(`
"Hello %s": {de: "Hallo", es: "%d", fr: "%s", pt: "%s", ru: "%s", ja: "%s", xx: "%s"}
"%d cat": {de: "%d", es: "%d", fr: "%d", pt: "%d", ru: {one: "%d", other: "%d"}, ja: "%d", zh: "%d"}
"Unused": {}`)},
		"messages/b.yaml": {Data: []byte(`"Unused": {}`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	found := problems(uses, byFile)
	for _, want := range []string{
		`a.html: "Absent" has no translations`,
		`messages/a.yaml: "Hello %s" in de has other placeholders: "Hallo"`,
		`messages/a.yaml: "Hello %s" in es has other placeholders: "%d"`,
		`messages/a.yaml: "Hello %s" lacks zh`,
		`messages/a.yaml: "Hello %s" has the unknown language xx`,
		`messages/a.yaml: "%d cat" in ru lacks the plural form for 2`,
		`messages/a.yaml: "Unused" is not in the source`,
		`messages/b.yaml: "Unused" is also in messages/a.yaml`,
	} {
		if !slices.Contains(found, want) {
			t.Errorf("not found: %s\namong %q", want, found)
		}
	}
}

// problems lists what is missing, unused, doubled or malformed.
func problems(uses []use, byFile []catalogFile) (found []string) {
	useOf, fileOf := map[string]use{}, map[string]string{}
	for _, u := range uses {
		if first, ok := useOf[u.key]; ok && first.plural != u.plural {
			found = append(found, fmt.Sprintf("%s: %q has another plural in %s", u.file, u.key, first.file))
		}
		useOf[u.key] = u
	}
	for _, file := range byFile {
		for key, translations := range file.messages {
			var wrong []string
			if u, used := useOf[key]; fileOf[key] != "" {
				wrong = []string{"is also in " + fileOf[key]}
			} else if !used {
				wrong = []string{"is not in the source"}
			} else {
				wrong = problemsOf(u, translations)
			}
			fileOf[key] = file.name
			for _, what := range wrong {
				found = append(found, fmt.Sprintf("%s: %q %s", file.name, key, what))
			}
		}
	}
	for key, u := range useOf {
		if fileOf[key] == "" {
			found = append(found, fmt.Sprintf("%s: %q has no translations", u.file, key))
		}
	}
	slices.Sort(found)
	return found
}

func problemsOf(u use, translations map[string]forms) (wrong []string) {
	for code := range translations {
		if !slices.Contains(codes[1:], code) {
			wrong = append(wrong, "has the unknown language "+code)
		}
	}
	for l := English + 1; int(l) < Count; l++ {
		wordings := translations[l.String()]
		if len(wordings) == 0 || u.plural == "" && wordings[plural.Other] == "" {
			wrong = append(wrong, "lacks "+l.String())
			continue
		}
		for _, text := range wordings {
			if text == "" || !maps.Equal(placeholders(text), placeholders(cmp.Or(u.plural, u.key))) {
				wrong = append(wrong, fmt.Sprintf("in %s has other placeholders: %q", l, text))
			}
		}
		// One text for all counts is for a word that does not change. Otherwise every form must be there.
		for count := int64(1); count <= 25 && (len(wordings) > 1 || wordings[plural.Other] == ""); count++ {
			if wordings[l.pluralForm(count)] == "" {
				wrong = append(wrong, fmt.Sprintf("in %s lacks the plural form for %d", l, count))
				break
			}
		}
	}
	return wrong
}

var placeholder = regexp.MustCompile(`%(?:\[(\d+)\])?([.\d]*[a-z%]?)`)

// placeholders maps the number of each argument that a format uses to its verb.
func placeholders(format string) map[int]string {
	verbs, argument := map[int]string{}, 0
	for _, match := range placeholder.FindAllStringSubmatch(format, -1) {
		if match[2] == "%" {
			continue
		}
		if argument++; match[1] != "" {
			argument, _ = strconv.Atoi(match[1])
		}
		verbs[argument] = match[2]
	}
	return verbs
}
