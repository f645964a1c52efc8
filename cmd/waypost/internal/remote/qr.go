package remote

import (
	"context"
	"errors"
	"io"
	"net/url"
	"strconv"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/terminal"
	"waypost/shared/link"
	"waypost/shared/page/qr"
	"waypost/shared/wholefile"
)

type qrCode struct {
	Link   string `arg:"" help:"The link's key, short URL or id."`
	Output string `short:"o" placeholder:"FILE" predictor:"file" help:"Save the code to this .png or .svg file."`
	Track  bool   `help:"End the address in ?wp_qr, so that statistics tell scans from other clicks."`
	QRStyle
	Connection
}

// QRStyle holds the flags for how a saved code looks.
type QRStyle struct {
	Color      string `placeholder:"RRGGBB" help:"The code's colour, clearly darker than the background."`
	Background string `placeholder:"RRGGBB" help:"The background's colour."`
	Margin     string `placeholder:"N" help:"The border in modules, from 0 to 16. The standard is 4."`
	Size       string `placeholder:"PIXELS" help:"The side of the picture, from 64 to 2048."`
	Logo       bool   `help:"Put the workspace's logo in the middle."`
}

func (c *qrCode) query(format string) url.Values {
	return url.Values{
		"format": {format}, "color": {c.Color}, "background": {c.Background}, "margin": {c.Margin}, "size": {c.Size},
		"logo": {strconv.FormatBool(c.Logo)}, "track": {strconv.FormatBool(c.Track)},
	}
}

func (c *qrCode) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		format := extension(c.Output)
		if c.Output != "" && format != "png" && format != "svg" {
			return errors.New("--output: the name must end in .png or .svg")
		}
		if c.Output == "" && c.QRStyle != (QRStyle{}) {
			return errors.New("--output: colours, a margin, a size and the logo are for a file")
		}
		l, err := s.FindLink(ctx, c.Link)
		if err != nil {
			return err
		}
		address, picture := l.Value.ShortURL, ""
		if c.Track {
			address += "?" + link.ScanMark
		}
		if c.Output == "" {
			picture, err = terminal.QR(address, s.width > 0)
		} else {
			err = wholefile.Save(c.Output, 0o644, func(w io.Writer) error {
				image, err := s.QR(ctx, l.Value.ID, c.query(format))
				if err == nil {
					_, err = w.Write(image)
				}
				return err
			})
		}
		if err != nil {
			return err
		}
		s.show(l.Raw, func() {
			s.print(picture)
			s.say("%s", address)
		})
		if (qr.Code{Text: l.Value.ShortURL}).Loopback() {
			s.remark("A phone cannot reach this address. Start the server with --listen and a --base-url that other devices can open.")
		}
		return nil
	})
}
