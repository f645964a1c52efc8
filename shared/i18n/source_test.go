package i18n

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// use is a message as the source has it.
type use struct {
	key, plural, file string
}

// usesInSource finds the messages in the Go files and templates of both planes.
func usesInSource(t *testing.T) (uses []use) {
	t.Helper()
	root := os.DirFS("../..")
	for _, folder := range []string{"shared", "edge", "control"} {
		err := fs.WalkDir(root, folder, func(file string, _ fs.DirEntry, err error) error {
			find := map[string]func(*testing.T, string, string) []use{".go": usesInGo, ".html": usesInTemplate}[path.Ext(file)]
			if err != nil || find == nil || strings.HasSuffix(file, "_test.go") || path.Dir(file) == "shared/i18n" {
				return err
			}
			text, err := fs.ReadFile(root, file)
			uses = append(uses, find(t, file, string(text))...)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return uses
}

func usesInGo(t *testing.T, file, text string) (uses []use) {
	if !strings.Contains(text, "i18n.") && !strings.Contains(text, ".T(") {
		return nil
	}
	tree, err := parser.ParseFile(token.NewFileSet(), file, text, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	literal := func(e ast.Expr) string {
		if basic, ok := e.(*ast.BasicLit); ok {
			return unquote(t, basic.Value)
		}
		if file != "shared/page/language.go" { // it passes on the templates' literals
			t.Errorf("%s: a message must be a string literal", file)
		}
		return ""
	}
	for node := range ast.Preorder(tree) {
		call, ok := node.(*ast.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		u := use{file: file}
		switch owner, name := callee(call); {
		case name == "T", owner == "i18n" && name == "M":
			u.key = literal(call.Args[0])
		case owner == "i18n" && name == "N":
			u.key, u.plural = literal(call.Args[1]), literal(call.Args[2])
		}
		if u.key != "" {
			uses = append(uses, u)
		}
	}
	return uses
}

func callee(call *ast.CallExpr) (owner, name string) {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return "", ""
	}
	if ident, ok := selector.X.(*ast.Ident); ok {
		owner = ident.Name
	}
	return owner, selector.Sel.Name
}

const quoted = `("(?:[^"\\]|\\.)*")`

var (
	templateCall  = regexp.MustCompile(`(?:\{\{-? ?|\(|:?= )(t|tHTML|tn) `)
	plainArgument = regexp.MustCompile(`^` + quoted)
	countedPair   = regexp.MustCompile(`^[^"}]+ ` + quoted + ` ` + quoted)
)

func usesInTemplate(t *testing.T, file, text string) (uses []use) {
	for _, at := range templateCall.FindAllStringSubmatchIndex(text, -1) {
		function, rest := text[at[2]:at[3]], text[at[1]:]
		if pair := countedPair.FindStringSubmatch(rest); function == "tn" && pair != nil {
			uses = append(uses, use{unquote(t, pair[1]), unquote(t, pair[2]), file})
		} else if first := plainArgument.FindString(rest); function != "tn" && first != "" {
			uses = append(uses, use{key: unquote(t, first), file: file})
		} else {
			t.Errorf("%s: a message must be a string literal: %s %.30s", file, function, rest)
		}
	}
	return uses
}

func unquote(t *testing.T, literal string) string {
	text, err := strconv.Unquote(literal)
	if err != nil {
		t.Fatalf("%s: %v", literal, err)
	}
	return text
}
