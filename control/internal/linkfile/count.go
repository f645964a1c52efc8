package linkfile

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var (
	zeroFraction = regexp.MustCompile(`[.,]00?$`)
	grouped      = regexp.MustCompile(`^[1-9]\d{0,2}((,\d\d\d?)*,\d{3}|(\.\d{3})+|( \d{3})+|(['’]\d{3})+)$`)
	twoReadings  = regexp.MustCompile(`^\d{1,3}\.000$`)
	exponent     = regexp.MustCompile(`^(\d)(?:[.,](\d+))?[Ee]\+?(\d\d?)$`)
)

// parseCount reads a whole number. A count has no fraction, so 1,280 and 1.280 are the same.
func parseCount(text string) (int64, error) {
	digits, err := text, error(nil)
	if strings.Trim(text, "0123456789") != "" {
		digits, err = plainDigits(norm.NFKC.String(text))
	}
	if err != nil {
		return 0, err
	}
	n, err := strconv.ParseUint(digits, 10, 63)
	if err != nil {
		return 0, errors.New("is not a whole number such as 1280")
	}
	return int64(n), nil
}

func plainDigits(text string) (string, error) {
	if m := exponent.FindStringSubmatch(text); m != nil {
		places, _ := strconv.Atoi(m[3])
		if len(m[2]) < places {
			return "", errors.New("may have been rounded by a spreadsheet. Format the column as whole numbers and save the file again")
		}
		return m[1] + m[2][:places] + strings.TrimSuffix("."+strings.TrimRight(m[2][places:], "0"), "."), nil
	}
	if twoReadings.MatchString(text) {
		return "", errors.New("may have thousands or three decimals. Write the number without a point")
	}
	text = zeroFraction.ReplaceAllString(text, "")
	if grouped.MatchString(text) {
		text = strings.Join(strings.FieldsFunc(text, func(c rune) bool { return c < '0' || c > '9' }), "")
	}
	return text, nil
}

// parseClicks also keeps a total, to which later clicks are added, far from overflow.
func parseClicks(text string) (int64, error) {
	n, err := parseCount(text)
	if n > 1e15 {
		return 0, errors.New("is more clicks than a link can have had")
	}
	return n, err
}
