package edge

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"waypost/shared/link"
	"waypost/shared/setting"
)

// defaultDomain returns what a custom domain has in its record, for the default one, which has it in the settings.
func defaultDomain(cfg Config, server setting.Server) (d link.Domain, err error) {
	if err := server.CheckAddresses(); err != nil { // again, since the base URL may have followed from --listen
		return d, err
	}
	d.RootURL, d.NotFoundURL = server.RootURL, server.NotFoundURL
	if cfg.DomainFiles == "" {
		return d, nil
	}
	if _, err := os.ReadDir(cfg.DomainFiles); err != nil {
		return d, fmt.Errorf("--domain-files: %w", err)
	}
	for _, file := range d.List() {
		text, err := os.ReadFile(filepath.Join(cfg.DomainFiles, file.Name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return d, fmt.Errorf("--domain-files: %w", err)
		}
		*file.Text = string(text)
	}
	if err := d.DomainFiles.Clean(); err != nil {
		return d, fmt.Errorf("--domain-files: %w", err)
	}
	return d, nil
}
