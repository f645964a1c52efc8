package linkfile

import (
	"archive/zip"
	"bytes"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"waypost/shared/fault"
)

const (
	zipSignature = "PK\x03\x04"
	// oleSignature starts both an .xls file and an encrypted .xlsx file.
	oleSignature = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

	// maxWorkbook is the largest .xlsx file, in bytes.
	maxWorkbook = 16 << 20
	maxUnzipped = 64 << 20

	saveAsXLSX = `Save it as .xlsx or "CSV UTF-8", and import that.`
)

// checkWorkbook refuses, by name, the spreadsheet files that are not .xlsx. It also covers two gaps in excelize,
// which takes broken XML for the end of a sheet, and limits the unpacked size but not the memory that it needs.
func (r *reader) checkWorkbook(data []byte) error {
	if bytes.HasPrefix(data, []byte(oleSignature)) {
		stream, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte("EncryptedPackage"))
		if bytes.Contains(data, stream) {
			return refuse("This workbook is protected by a password. Save a copy without one, and import that.")
		}
		return refuse("This is a file in Excel's old .xls format, which Waypost does not read. " + saveAsXLSX)
	}
	if len(data) > maxWorkbook {
		return workbookTooLarge()
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return damagedWorkbook()
	}
	if err := checkArchiveKind(archive); err != nil {
		return err
	}
	var size uint64
	for _, part := range archive.File {
		if size += min(part.UncompressedSize64, maxUnzipped+1); size > maxUnzipped {
			return workbookTooLarge()
		}
	}
	var scan partScanner
	for _, part := range archive.File {
		if err := scan.part(part); err != nil {
			return err
		}
	}
	if scan.uncalculated != "" {
		r.note(1, "Formulas such as the one in %.12s have no saved result, and were read as empty. Open the file in a spreadsheet and save it to calculate them.", scan.uncalculated)
	}
	return nil
}

func checkArchiveKind(archive *zip.Reader) error {
	has := func(name string) bool {
		return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasSuffix(strings.ToLower(f.Name), name) })
	}
	switch {
	case has("workbook.xml"):
		return nil
	case has("workbook.bin"):
		return refuse("This is a binary .xlsb workbook, which Waypost does not read. " + saveAsXLSX)
	case has("mimetype") && has("content.xml"):
		return refuse("This is an OpenDocument (.ods) file, which Waypost does not read. " + saveAsXLSX)
	case has("document.iwa"):
		return refuse("This is a Numbers file, which Waypost does not read. " + saveAsXLSX)
	}
	return refuse("This is a zip archive and not an .xlsx workbook. Unpack it, and import the CSV, JSON or .xlsx file inside.")
}

func workbookTooLarge() error {
	return fault.New(fault.TooLarge, `This workbook is too large: the limits are %d MiB, %d MiB unpacked, %d distinct texts, and %d values or %d MiB in a row. Save the sheet as "CSV UTF-8", and import that.`,
		maxWorkbook>>20, maxUnzipped>>20, maxHeldElements, maxRowValues, MaxRow>>20)
}
