package linkfile

import (
	"bufio"
	"encoding/hex"
	"io"
	"regexp"
	"strings"
)

type tokenKind int

const (
	// endToken is the end of the file, or of what could be read of it.
	endToken tokenKind = iota
	// wordToken is a keyword, a number or a name without quotes.
	wordToken
	// quotedToken is a string, a hexadecimal literal or a quoted name, with its escapes resolved.
	quotedToken
	// markToken is any other character.
	markToken
)

// sqlScanner splits MySQL's dialect of SQL into tokens, and skips comments. Its fields describe the current token.
type sqlScanner struct {
	in   *bufio.Reader
	kind tokenKind
	// text is cut off after more than MaxRow bytes.
	text []byte
	line int
	// lineEnds counts those read so far, and last is the byte that was read last.
	lineEnds int
	last     byte
	// err is why reading has ended. It is errCutShort inside quotes or a comment.
	err error
}

// is reports whether the token is one of the keywords or marks.
func (s *sqlScanner) is(texts ...string) bool {
	for _, text := range texts {
		if s.kind != quotedToken && len(s.text) == len(text) && strings.EqualFold(string(s.text), text) {
			return true
		}
	}
	return false
}

// take moves past the token if it is one of the keywords or marks.
func (s *sqlScanner) take(texts ...string) bool {
	found := s.is(texts...)
	if found {
		s.next()
	}
	return found
}

// skipTo moves on to one of the keywords or marks, or to the end.
func (s *sqlScanner) skipTo(texts ...string) {
	for s.kind != endToken && !s.is(texts...) {
		s.next()
	}
}

func (s *sqlScanner) next() {
	s.kind, s.text = endToken, s.text[:0]
	for s.kind == endToken {
		message := s.atToolMessage()
		c := s.read()
		s.line = s.lineEnds + 1
		switch {
		case s.err != nil:
			return
		case c <= ' ':
		case message, c == '#', c == '-' && s.peek() == '-':
			for c != '\n' && c != '\r' && s.err == nil {
				c = s.read()
			}
		case c == '/' && s.peek() == '*':
			s.skipComment()
		case c == '\'' || c == '"' || c == '`':
			s.quoted(c)
		case isWordByte(c):
			s.word(c)
		default:
			s.kind, s.text = markToken, append(s.text, c)
		}
	}
}

// toolMessage is the start of what mysqldump says to its user. It ends up in a dump that is made through a terminal, as with docker exec -t.
const toolMessage = `((/[\w/]+/)?(mysqldump|mariadb-dump): |Enter password:|Warning: )`

var startsAsToolMessage = regexp.MustCompile(`^` + toolMessage)

func (s *sqlScanner) atToolMessage() bool {
	if s.err != nil || s.last != 0 && s.last != '\n' && s.last != '\r' {
		return false
	}
	ahead, _ := s.in.Peek(64) // a read meets the error again
	return startsAsToolMessage.Match(ahead)
}

func (s *sqlScanner) read() (c byte) {
	if s.err == nil {
		c, s.err = s.in.ReadByte()
	}
	if c == '\r' || c == '\n' && s.last != '\r' {
		s.lineEnds++
	}
	s.last = c
	return c
}

// readInside reads a byte where the file must not end.
func (s *sqlScanner) readInside() byte {
	c := s.read()
	if s.err == io.EOF { //nolint:errorlint // a reader ends with this very value, and this runs for each byte
		s.err = errCutShort
	}
	return c
}

func (s *sqlScanner) peek() byte {
	if s.err != nil {
		return 0
	}
	var ahead []byte
	if ahead, s.err = s.in.Peek(1); s.err != nil {
		return 0
	}
	return ahead[0]
}

func (s *sqlScanner) keep(c byte) {
	if len(s.text) <= MaxRow {
		s.text = append(s.text, c)
	}
}

// skipComment also skips those that MySQL would run, in which dumps put only settings, views and triggers.
func (s *sqlScanner) skipComment() {
	s.read()
	for s.err == nil {
		if s.readInside() == '*' && s.peek() == '/' {
			s.read()
			return
		}
	}
}

func (s *sqlScanner) quoted(quote byte) {
	const escapes, meanings = "0bnrtZ", "\x00\b\n\r\t\x1a"
	for c := s.readInside(); s.err == nil; c = s.readInside() {
		switch {
		case c == quote && s.peek() != quote:
			s.kind = quotedToken
			return
		case c == quote:
			s.read()
		case c == '\\' && quote != '`':
			c = s.readInside()
			if i := strings.IndexByte(escapes, c); i >= 0 {
				c = meanings[i]
			} else if c == '%' || c == '_' {
				s.keep('\\')
			}
		}
		s.keep(c)
	}
	s.text = s.text[:0]
}

// word reads a word, or a literal that begins like one: 0x6162, X'6162' or N'ab'.
func (s *sqlScanner) word(first byte) {
	for s.keep(first); isWordByte(s.peek()); {
		s.keep(s.read())
	}
	s.kind = wordToken
	switch {
	case s.is("X", "N") && s.peek() == '\'':
		inHex := s.is("X")
		s.kind, s.text = endToken, s.text[:0]
		if s.quoted(s.read()); inHex && s.kind == quotedToken {
			s.decodeHex(s.text)
		}
	case len(s.text) > 2 && s.text[0] == '0' && s.text[1] == 'x':
		s.decodeHex(s.text[2:])
	}
}

func (s *sqlScanner) decodeHex(digits []byte) {
	if decoded, err := hex.AppendDecode(nil, digits); err == nil {
		s.kind, s.text = quotedToken, decoded
	}
}

func isWordByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_' || c == '$' || c >= 0x80
}
