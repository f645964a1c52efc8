package remote

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/alecthomas/kong"

	"waypost/shared/wholefile"
)

type logo struct {
	Upload   uploadLogo   `cmd:"" help:"Make a PNG or JPEG file the logo for QR codes."`
	Download downloadLogo `cmd:"" help:"Save the logo as a PNG file."`
	Delete   deleteLogo   `cmd:"" help:"Remove the logo."`
}

type uploadLogo struct {
	File string `arg:"" predictor:"file" help:"Up to 2 MiB and 2048 by 2048 pixels."`
	Connection
}

func (c *uploadLogo) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		file, err := os.Open(c.File)
		if err != nil {
			return err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return err
		} else if info.IsDir() {
			return fmt.Errorf("%s is a folder; give a PNG or JPEG file", c.File)
		}
		stored, err := s.SetLogo(ctx, file, info.Size())
		if err == nil {
			s.show(stored.Raw, func() { s.say("The logo is saved, at %d by %d pixels.", stored.Value.Width, stored.Value.Height) })
		}
		return err
	})
}

type downloadLogo struct {
	File string `arg:"" predictor:"file" help:"The file to write."`
	Connection
}

func (c *downloadLogo) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		picture, err := s.LogoFile(ctx)
		if err != nil {
			return err
		}
		return wholefile.Save(c.File, 0o644, func(w io.Writer) error {
			_, err := w.Write(picture)
			return err
		})
	})
}

type deleteLogo struct{ Connection }

func (c *deleteLogo) Run(k *kong.Context) error {
	return c.run(k, func(ctx context.Context, s *session) error {
		err := s.DeleteLogo(ctx)
		if err == nil {
			s.showDeletion(deletion{[]string{"logo"}})
		}
		return err
	})
}
