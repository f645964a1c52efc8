package linkfile

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

const (
	// maxHeldElements bounds the shared strings, styles and other XML elements that excelize keeps in memory.
	maxHeldElements = 500_000
	// A row may repeat one shared string in every cell, so these two bound its size together.
	maxSharedString = 128 << 10
	maxRowValues    = 1000
)

// partScanner streams the XML parts of a workbook, and holds them to the limits.
type partScanner struct {
	held int
	// uncalculated is the first cell whose formula has no saved result, as libraries write them.
	uncalculated string

	// in ends when the current row, shared string or other element passes its size limit.
	in io.LimitedReader
	// within is "row" or "si" inside one of those, and values counts the row's values.
	within string
	values int
	cell   scannedCell
}

type scannedCell struct {
	name               string
	formula, hasResult bool
	inValue            bool
}

func (s *partScanner) part(part *zip.File) error {
	content, err := part.Open()
	if err != nil {
		return damagedWorkbook()
	}
	defer content.Close()
	s.in, s.within = io.LimitedReader{R: content, N: MaxRow}, ""
	decoder := xml.NewDecoder(&s.in)
	for {
		token, err := decoder.Token()
		switch {
		case s.in.N == 0, s.held > maxHeldElements, s.values > maxRowValues:
			return workbookTooLarge()
		case errors.Is(err, io.EOF), err != nil && !strings.HasSuffix(part.Name, ".xml"): // such as a picture
			return nil
		case err != nil:
			return damagedWorkbook()
		}
		s.token(token)
	}
}

func (s *partScanner) token(token xml.Token) {
	switch t := token.(type) {
	case xml.StartElement:
		s.start(t)
	case xml.CharData:
		s.cell.hasResult = s.cell.hasResult || s.cell.inValue
	case xml.EndElement:
		s.cell.inValue = false
		if t.Name.Local == "c" && s.cell.formula && !s.cell.hasResult && s.uncalculated == "" {
			s.uncalculated = s.cell.name
		}
		if t.Name.Local == s.within {
			s.within = ""
		}
	}
}

func (s *partScanner) start(element xml.StartElement) {
	name := element.Name.Local
	if s.within == "" || name == "si" || s.within == "si" && name != "t" {
		s.held++
	}
	switch {
	case s.within == "" && name == "row":
		s.within, s.values, s.in.N = name, 0, MaxRow
	case s.within == "" && name == "si":
		s.within, s.in.N = name, maxSharedString
	case s.within == "":
		s.in.N = MaxRow
	case name == "c":
		s.cell = scannedCell{}
		for _, attr := range element.Attr {
			if attr.Name.Local == "r" {
				s.cell.name = attr.Value
			} else if attr.Name.Local == "t" && attr.Value == "str" { // the result may be empty text
				s.cell.hasResult = true
			}
		}
	case name == "f":
		s.cell.formula = true
	case name == "v":
		s.cell.inValue = true
		s.values++
	}
}
