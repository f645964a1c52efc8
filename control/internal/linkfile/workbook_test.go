package linkfile

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"waypost/shared/fault"
)

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// formatted is a cell with a number format: a built-in one by id, or a custom one.
type formatted struct {
	value  any
	id     int
	custom string
}

func fillSheet(t rapid.TB, book *excelize.File, sheet string, rows ...[]any) {
	for y, row := range rows {
		for x, value := range row {
			at, _ := excelize.CoordinatesToCellName(x+1, y+1)
			cell, hasFormat := value.(formatted)
			if !hasFormat {
				must(t, book.SetCellValue(sheet, at, value))
				continue
			}
			format := &excelize.Style{NumFmt: cell.id}
			if cell.custom != "" {
				format.CustomNumFmt = &cell.custom
			}
			style, err := book.NewStyle(format)
			must(t, err)
			must(t, book.SetCellValue(sheet, at, cell.value))
			must(t, book.SetCellStyle(sheet, at, at, style))
		}
	}
}

func saved(t rapid.TB, book *excelize.File, options ...excelize.Options) string {
	var file bytes.Buffer
	must(t, book.Write(&file, options...))
	return file.String()
}

func workbookOf(t rapid.TB, rows ...[]any) string {
	book := excelize.NewFile()
	fillSheet(t, book, "Sheet1", rows...)
	return saved(t, book)
}

func zipOf(t rapid.TB, parts map[string]string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range parts {
		part, err := archive.Create(name)
		must(t, err)
		_, _ = io.WriteString(part, content)
	}
	must(t, archive.Close())
	return file.String()
}

func partsOf(t rapid.TB, file string) map[string]string {
	archive, err := zip.NewReader(strings.NewReader(file), int64(len(file)))
	must(t, err)
	parts := map[string]string{}
	for _, part := range archive.File {
		in, err := part.Open()
		must(t, err)
		content, err := io.ReadAll(in)
		must(t, err)
		parts[part.Name] = string(content)
	}
	return parts
}

const firstSheet = "xl/worksheets/sheet1.xml"

func TestACellIsReadAsItIsHeldAndNotAsItIsShown(t *testing.T) {
	date := time.Date(2031, 4, 3, 14, 30, 5, 0, time.UTC)
	const expires = "to 2031-04-03T14:30:05Z"
	for name, c := range map[string]struct {
		column string
		cell   any
		want   string
	}{
		"a short date":               {"expires", formatted{value: date, id: 14}, expires},
		"a date without its year":    {"expires", formatted{value: date, id: 16}, expires},
		"a date in a custom format":  {"expires", formatted{value: date, custom: `[$-407]dd/mm/yy;@`}, expires},
		"a date without a format":    {"expires", formatted{value: date}, expires},
		"a date as text":             {"expires", "2031-04-03 14:30:05", expires},
		"an ambiguous date as text":  {"expires", formatted{value: "03/04/2031", id: 14}, "may be 3 April or 4 March"},
		"Unix milliseconds":          {"expires", formatted{value: date.UnixMilli(), id: 11}, expires},
		"a count shown rounded":      {"clicks", formatted{value: 1234567, id: 11}, " 1234567 clicks"},
		"a count shown in thousands": {"clicks", formatted{value: 12345, custom: `#,##0,"k days"`}, " 12345 clicks"},
		"a numeric key":              {"key", formatted{value: 12000, id: 4}, "/12000 "},
		"a key shown with zeros":     {"key", formatted{value: 7, custom: "000"}, "/007 "},
		"a key as text":              {"key", formatted{value: "007", id: 14}, "/007 "},
		"a key turned into a date":   {"key", formatted{value: date, id: 16}, "a spreadsheet turned"},
		"a key turned into a truth":  {"key", true, "a spreadsheet turned"},
		"a truth":                    {"disabled", true, "disabled"},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := describeAll(t, workbookOf(t, []any{"url", c.column}, []any{"example.com", c.cell}))
			if len(got) != 1 || !strings.Contains(got[0], c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAWorkbookMayCountDaysFrom1904(t *testing.T) {
	book, yes := excelize.NewFile(), true
	must(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &yes}))
	fillSheet(t, book, "Sheet1", []any{"url", "created", "expires"}, []any{"example.com", formatted{value: 44288, id: 14}, 44289.5})
	if got, _ := describeAll(t, saved(t, book)); !cmp.Equal(got, []string{"/ example.com from 2025-04-03T00:00:00Z to 2025-04-04T12:00:00Z"}) {
		t.Errorf("got %q", got)
	}
}

func TestTheSheetWithTheLinksIsFoundAndTheRestNoted(t *testing.T) {
	book := excelize.NewFile()
	fillSheet(t, book, "Sheet1", []any{"Read me"})
	for _, sheet := range []string{"Hidden", "Links", "More"} {
		_, err := book.NewSheet(sheet)
		must(t, err)
		fillSheet(t, book, sheet, []any{"Our links"}, nil, []any{"Long URL", "Short code", "createdAt"},
			[]any{"example.com/" + sheet, "a"}, nil, []any{"Total"}, []any{"example.com", "b", nil, nil, "a remark"})
	}
	must(t, book.SetSheetVisible("Hidden", false))
	must(t, book.SetCellFormula("Links", "C4", "NOW()"))
	parts := partsOf(t, saved(t, book))
	for name, content := range parts { // as other libraries write a formula
		parts[name] = strings.ReplaceAll(content, ` t="str"`, "")
	}
	got, summary := describeAll(t, zipOf(t, parts))
	if len(got) != 3 || got[0] != "/a example.com/Links" || !strings.HasPrefix(got[1], "6: ") || got[2] != "/b example.com" || summary.Format != "shlink" {
		t.Errorf("got %q as %s", got, summary.Format)
	}
	expectNotes(t, summary.Notes, "C4", `"Hidden"`, `"More"`, "header is on line 3", "7: Column 5")
}

func TestASpreadsheetThatCannotBeReadIsRefusedWithTheCause(t *testing.T) {
	good := workbookOf(t, []any{"url"}, []any{"example.com/1"}, []any{"example.com/2"})
	edited := func(part, old, replacement string) string {
		parts := partsOf(t, good)
		parts[part] = strings.Replace(parts[part], old, replacement, 1)
		return zipOf(t, parts)
	}
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: maxUnzipped + 1})
	must(t, err)
	must(t, archive.Close())

	for name, c := range map[string]struct{ file, cause string }{
		"an .xls file":       {oleSignature + strings.Repeat("\x00", 600), "old .xls"},
		"a password":         {saved(t, excelize.NewFile(), excelize.Options{Password: "secret"}), "password"},
		"an .ods file":       {zipOf(t, map[string]string{"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": "<a/>"}), "(.ods)"},
		"an .xlsb file":      {zipOf(t, map[string]string{"xl/workbook.bin": ""}), ".xlsb"},
		"a zipped CSV file":  {zipOf(t, map[string]string{"links.csv": "url\nexample.com"}), "Unpack it"},
		"a file cut short":   {good[:len(good)/2], "damaged"},
		"a broken sheet":     {edited(firstSheet, `<row r="3"`, `<<row r="3"`), "damaged"},
		"no header":          {workbookOf(t, []any{"name"}), `"url" column`},
		"too many bytes":     {good + strings.Repeat(" ", maxWorkbook), "too large"},
		"too large unpacked": {bomb.String(), "too large"},
		"too many values":    {edited(firstSheet, "</row>", strings.Repeat(`<c t="s"><v>1</v></c>`, maxRowValues)+"</row>"), "too large"},
		"too long a row":     {edited(firstSheet, "</row>", strings.Repeat("<c/>", MaxRow/2)+"</row>"), "too large"},
		"too long a text":    {edited("xl/sharedStrings.xml", "example", strings.Repeat("x", 2*maxSharedString)), "too large"},
		"too many styles":    {edited("xl/styles.xml", "</cellXfs>", strings.Repeat("<xf/>", maxHeldElements)+"</cellXfs>"), "too large"},
	} {
		t.Run(name, func(t *testing.T) {
			if entries, _, err := readAll(c.file, ""); len(entries) > 0 || err == nil || !strings.Contains(fault.From(err).Message, c.cause) {
				t.Errorf("got %d entries and %v, want a refusal with %q", len(entries), err, c.cause)
			}
		})
	}
}

func TestALargeWorkbookIsReadWholeWithoutTemporaryFiles(t *testing.T) {
	rows, padding := [][]any{{"url"}}, strings.Repeat("x", 30_000)
	for i := range excelize.StreamChunkSize/len(padding) + 1 {
		rows = append(rows, []any{fmt.Sprintf("example.com/%d/%s", i, padding)})
	}
	file, folder, read := workbookOf(t, rows...), t.TempDir(), 0
	t.Setenv("TMPDIR", folder)
	_, err := Read(strings.NewReader(file), "", func(e Entry) error {
		if files, _ := os.ReadDir(folder); len(files) > 0 || e.Link.URL != rows[e.Line-1][0] {
			return fmt.Errorf("row %d is %.30q, with the temporary files %v", e.Line, e.Link.URL, files)
		}
		read++
		return nil
	}, nil)
	if err != nil || read != len(rows)-1 {
		t.Errorf("read %d of %d rows: %v", read, len(rows)-1, err)
	}
}

func TestAnyDateSurvivesAWorkbook(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := time.Unix(rapid.Int64Range(1e8, 4e9).Draw(t, "seconds"), 0).UTC()
		format := rapid.SampledFrom([]int{0, 14, 15, 22}).Draw(t, "format")
		entries, _, err := readAll(workbookOf(t, []any{"url", "created"}, []any{"example.com", formatted{value: want, id: format}}), "")
		if err != nil || len(entries) != 1 || !entries[0].Link.CreatedAt.Equal(want) {
			t.Fatalf("want %s, got %+v, %v", want, entries, err)
		}
	})
}

func TestADamagedWorkbookIsReadOrRefusedButIsNoInternalError(t *testing.T) {
	good := workbookOf(t, []any{"url", "created", "clicks"}, []any{"example.com", time.Unix(1e9, 0), formatted{value: 5, custom: "000"}})
	rapid.Check(t, func(t *rapid.T) {
		parts := partsOf(t, good)
		name := rapid.SampledFrom([]string{firstSheet, "xl/styles.xml", "xl/workbook.xml", "xl/sharedStrings.xml", "xl/_rels/workbook.xml.rels"}).Draw(t, "part")
		at := rapid.IntRange(0, len(parts[name])-1).Draw(t, "at")
		parts[name] = parts[name][:at] + rapid.SampledFrom([]string{"", "9", "-", "x", "<", `"`}).Draw(t, "damage") + parts[name][at+1:]
		if _, _, err := readAll(zipOf(t, parts), ""); err != nil && !fault.Is(err, fault.InvalidRequest) {
			t.Fatal(err)
		}
	})
}
