package linkfile

import (
	"regexp"
	"slices"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

const (
	isoDateFormat = "yyyy-mm-dd hh:mm:ss"
	// noFormatID leaves a number as it is stored. Even the General format would round it to 11 digits.
	noFormatID = -1
	// shortDateFormatID is the built-in format whose pattern excelize lets its caller choose.
	shortDateFormatID = 14
)

// zeroPadded matches a format such as 000, which shows the number 7 as the key 007.
var zeroPadded = regexp.MustCompile(`^00+$`)

// normalizeNumberFormats makes excelize return what cells hold and not what they show: a date in full and year first,
// a number without rounding or separators. Raw values would not do, since they hide that a key was turned into a date.
func normalizeNumberFormats(book *excelize.File) {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return
	}
	custom := map[int]bool{}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			format.FormatCode16 = ""
			if isDateFormat(format.FormatCode) {
				format.FormatCode = isoDateFormat
			} else if !zeroPadded.MatchString(format.FormatCode) {
				continue
			}
			custom[format.NumFmtID] = true
		}
	}
	for _, style := range book.Styles.CellXfs.Xf {
		switch id := style.NumFmtID; {
		case id == nil, custom[*id]:
		case isBuiltInDateFormat(*id):
			*id = shortDateFormatID
		default:
			*id = noFormatID
		}
	}
}

func isDateFormat(code string) bool {
	parser := nfp.NumberFormatParser()
	return slices.ContainsFunc(parser.Parse(code), func(section nfp.Section) bool {
		return slices.ContainsFunc(section.Items, func(token nfp.Token) bool { return token.TType == nfp.TokenTypeDateTimes })
	})
}

// isBuiltInDateFormat knows the ids of dates and times, with those of the East Asian and Thai versions of Excel.
func isBuiltInDateFormat(id int) bool {
	return id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58 || id >= 71 && id <= 81
}
