package linkfile

import (
	"bytes"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"waypost/shared/fault"
)

// maxSheets is how many sheets are searched for a header.
const maxSheets = 100

// workbook reads the sheet of an .xlsx file that holds the links. A zip file's index is at its end, so the file is held in memory.
func (r *reader) workbook(file io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(file, maxWorkbook+1))
	if err != nil {
		return err
	}
	if err := r.checkWorkbook(data); err != nil {
		return err
	}
	// Equal limits keep excelize from using temporary files, whose texts it reads as empty when the disk is full.
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		UnzipSizeLimit: maxUnzipped, UnzipXMLSizeLimit: maxUnzipped, ShortDatePattern: isoDateFormat,
	})
	if book != nil {
		defer book.Close()
	}
	if err != nil {
		return damagedWorkbook()
	}
	normalizeNumberFormats(book)
	name, t, err := r.findSheet(book)
	if err != nil {
		return err
	}
	r.Format = t.name
	r.noteIgnored(t.line, t.header)
	return r.sheet(book, name, t)
}

// findSheet returns the visible sheet whose header has the most known columns, and notes the others that hold links.
func (r *reader) findSheet(book *excelize.File) (name string, best *table, err error) {
	sheets := book.GetSheetList()
	if len(sheets) > maxSheets {
		return "", nil, fault.New(fault.TooLarge, "A workbook has at most %d sheets. Copy the sheet with the links into a file of its own.", maxSheets)
	}
	var withHeader []string
	for _, sheet := range sheets {
		t, err := sheetHeader(book, sheet)
		if err != nil {
			return "", nil, err
		}
		if t != nil {
			withHeader = append(withHeader, sheet)
		}
		if visible, _ := book.GetSheetVisible(sheet); visible && t.betterThan(best) {
			name, best = sheet, t
		}
	}
	if best == nil {
		return "", nil, refuse(`No visible sheet has a header with a "url" column in its first %d rows. Name the columns in the first row.`, headerWithin)
	}
	for _, other := range withHeader {
		if other != name {
			r.note(1, "Only the sheet %.40q was read. To import %.40q too, save it as a file of its own.", name, other)
		}
	}
	return name, best, best.err
}

// sheetHeader returns nil if the sheet has no header with a destination column.
func sheetHeader(book *excelize.File, sheet string) (best *table, err error) {
	err = eachSheetRow(book, sheet, headerWithin, func(line int, cells []string) error {
		if t := newTable(line, cells, 0); t.betterThan(best) {
			best = t
		}
		return nil
	})
	return best, err
}

func (r *reader) sheet(book *excelize.File, name string, t *table) error {
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return damagedWorkbook()
	}
	date1904 := properties.Date1904 != nil && *properties.Date1904
	return eachSheetRow(book, name, excelize.TotalRows, func(line int, cells []string) error {
		size := 0
		for _, cell := range cells {
			size += len(cell)
		}
		switch {
		case line < t.line && strings.TrimSpace(strings.Join(cells, "")) != "":
			r.noteAboveHeader(line, t)
			return nil
		case line <= t.line:
			return nil
		case size > MaxRow:
			return r.fail(line, unreadable(errLongRow, 1))
		}
		t.convertDayNumbers(cells, date1904)
		return r.tableRow(t, line, size, cells)
	})
}

// convertDayNumbers rewrites the dates whose cells have lost their date format. Unlike a CSV file, a workbook says from which day it counts.
func (t *table) convertDayNumbers(cells []string, date1904 bool) {
	for i, cell := range cells[:min(len(cells), len(t.fields))] {
		if f := t.fields[i]; f != fieldCreated && f != fieldExpires && !f.option().Time || !dayNumber.MatchString(cell) {
			continue
		}
		if days, err := strconv.ParseFloat(cell, 64); err == nil {
			date, _ := excelize.ExcelDateToTime(days, date1904) // fails only below zero
			cells[i] = date.Format(time.RFC3339)
		}
	}
}

// eachSheetRow streams the rows that have cells, up to the row number last.
func eachSheetRow(book *excelize.File, sheet string, last int, each func(line int, cells []string) error) error {
	rows, err := book.Rows(sheet)
	if err != nil {
		return damagedWorkbook()
	}
	defer rows.Close()
	for line := 1; line <= last && rows.Next(); line++ {
		cells, err := rows.Columns()
		if err != nil {
			return damagedWorkbook()
		}
		if len(cells) > 0 {
			if err := each(line, cells); err != nil {
				return err
			}
		}
	}
	if rows.Error() != nil {
		return damagedWorkbook()
	}
	return nil
}

func damagedWorkbook() error {
	return refuse(`This workbook is damaged or cut short. Open it in a spreadsheet, and save it again as .xlsx or "CSV UTF-8".`)
}
