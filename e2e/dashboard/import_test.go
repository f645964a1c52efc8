package dashboard

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/xuri/excelize/v2"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

// savedWorkbook writes an .xlsx file with one link, and returns its path.
func savedWorkbook(t *testing.T, key, title string) string {
	t.Helper()
	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "links.xlsx")
	stack.Must(t, book.SetSheetRow("Sheet1", "A1", &[]string{"Link", "Alias", "Title"}))
	stack.Must(t, book.SetSheetRow("Sheet1", "A2", &[]string{"https://example.com/" + key, key, title}))
	stack.Must(t, book.SaveAs(path))
	return path
}

func TestADoubleTapImportsAWorkbookOnceAndShowsItsReport(t *testing.T) {
	t.Parallel()
	chromium := browser.Start(t)
	stack.Each(t, stack.Options{}, func(t *testing.T, s *stack.Stack) {
		for key, profile := range map[string]browser.Profile{"script": {}, "noscript": {NoScript: true}} {
			t.Run(key, func(t *testing.T) {
				p := newPerson(t, chromium, s, profile)
				p.signUp(key + "@example.com")
				p.section("import")
				p.Expect("#columns", "expires_at")
				choose := func(title string) {
					p.Do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{savedWorkbook(t, key, title)}))
				}

				choose("Menu")
				p.got(http.StatusOK, p.DoubleTap("#import .primary"))
				// A second import would report the link as unchanged.
				p.Expect("#created", "1")
				p.ExpectInView("#created")
				stack.Must(t, s.Client().Get(t, "/"+key).Leads("https://example.com/"+key))

				choose("Another title")
				p.press("#import .primary")
				p.Expect("#created", "0")
				p.Expect("main", "This row differs in: title.")
				if !profile.NoScript {
					p.check("import-note")
				}
			})
		}
	})
}
