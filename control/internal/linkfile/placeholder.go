package linkfile

import "strings"

// isNull matches what database tools write in a table for a missing value.
func isNull(cell string) bool { return cell == "NULL" || cell == `\N` }

// isPlaceholder matches what people and programs write for "no value".
func isPlaceholder(cell string) bool {
	if len(cell) > len("(null)") {
		return false
	}
	switch strings.ToLower(cell) {
	case "null", "(null)", `\n`, "n/a", "#n/a", "na", "<na>", "nan", "nat", "none", "-", "--", "–", "—":
		return true
	}
	return false
}

// clearPlaceholders empties the cells that stand for no value. Free text loses only a database's NULL,
// because "None" can be a title or a password.
func (r *reader) clearPlaceholders(line int, row *row) {
	for f, cell := range row.cells {
		if !isPlaceholder(cell) {
			continue
		}
		switch field(f) {
		case fieldUnknown, fieldDropped, fieldURL, fieldKey:
		case fieldTitle, fieldComment, fieldDescription, fieldTags, fieldHasPassword, fieldStatus:
			if isNull(cell) && row.fromSheet && row.name != ownFormat {
				row.cells[f] = ""
			}
		default:
			row.cells[f] = ""
			if !isNull(cell) || field(f) == fieldClicks {
				r.note(line, "%q in %.40q was read as no value, here and in any later row.", cell, row.names[f])
			}
		}
	}
}
