package links

import (
	"cmp"
	"context"
	"errors"
	"time"

	"waypost/control/internal/access"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/page/qr"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// The largest PNG takes 20 MB to draw, so each control draws only a few at once.
const (
	drawingsAtOnce = 2
	maxDrawingWait = 15 * time.Second
)

// QRInput is how a link's QR code is to look. An empty colour and a Size of 0 are those of qr.Plain.
type QRInput struct {
	Color, Background string
	Margin, Size      int
	// Logo asks for the workspace's logo, and Track for an address whose visits count as scans.
	Logo, Track bool
}

// QRFormat is a kind of file, and the ending of its name.
type QRFormat string

// The formats of a QR code.
const (
	SVG QRFormat = "svg"
	PNG QRFormat = "png"
)

// MediaType returns the format's Content-Type.
func (f QRFormat) MediaType() string {
	if f == PNG {
		return "image/png"
	}
	return "image/svg+xml"
}

// QRFile is a QR code to save.
type QRFile struct {
	Name    string
	Content []byte
}

// QRFile draws the QR code of a link.
func (s *Service) QRFile(ctx context.Context, actor access.Actor, id string, format QRFormat, in QRInput) (QRFile, error) {
	l, err := s.Authorized(ctx, actor, id, account.Viewer)
	if err != nil {
		return QRFile{}, err
	}
	code, err := s.QRCode(ctx, &l, in)
	if err != nil {
		return QRFile{}, err
	}
	file := QRFile{Name: l.Key + "." + string(format)}
	if format == PNG {
		file.Content, err = s.drawings.Do(ctx, l.Workspace, secret.NewID(), code.PNG)
	} else {
		file.Content = code.SVG()
	}
	return file, err
}

// QRCode returns the code of a link, or refuses a style that would not scan. It checks no rights.
func (s *Service) QRCode(ctx context.Context, l *link.Link, in QRInput) (qr.Code, error) {
	style := qr.Style{Margin: in.Margin, Size: in.Size}
	var badColor, badBackground error
	style.Color, badColor = qr.ParseColor("color", in.Color, qr.Plain().Color)
	style.Background, badBackground = qr.ParseColor("background", in.Background, qr.Plain().Background)
	if err := cmp.Or(badColor, badBackground); err != nil {
		return qr.Code{}, err
	}
	if in.Logo {
		logo, err := s.stores.Logos.Get(ctx, l.Workspace)
		if errors.Is(err, store.ErrNotFound) {
			return qr.Code{}, fault.Invalid("logo", "The link's workspace has no logo. Upload one first.")
		} else if err != nil {
			return qr.Code{}, err
		}
		style.Logo = logo.PNG
	}
	address := l.ShortURL(s.BaseURL)
	if in.Track {
		address += "?" + link.ScanMark
	}
	return qr.Styled(address, style)
}
