package remote

import (
	"context"
	"errors"
	"io"

	"github.com/alecthomas/kong"

	"waypost/cmd/waypost/internal/terminal"
	"waypost/cmd/waypost/internal/wholefile"
	"waypost/shared/page/qr"
)

type qrCode struct {
	Link   string `arg:"" help:"The link's key, short URL or id."`
	Output string `short:"o" placeholder:"FILE" predictor:"file" help:"Save the code to this .png or .svg file."`
	Connection
}

func (c *qrCode) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		format := extension(c.Output)
		if c.Output != "" && format != "png" && format != "svg" {
			return errors.New("--output: the name must end in .png or .svg")
		}
		l, err := s.FindLink(ctx, c.Link)
		if err != nil {
			return err
		}
		var picture string
		if c.Output == "" {
			picture, err = terminal.QR(l.Value.ShortURL, s.width > 0)
		} else {
			err = wholefile.Save(c.Output, 0o644, func(w io.Writer) error {
				image, err := s.QR(ctx, l.Value.ID, format)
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
			s.say("%s", l.Value.ShortURL)
		})
		if (qr.Code{Text: l.Value.ShortURL}).Loopback() {
			s.remark("A phone cannot reach this address. Start the server with --listen and a --base-url that other devices can open.")
		}
		return nil
	})
}
