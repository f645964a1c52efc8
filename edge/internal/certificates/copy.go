package certificates

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"waypost/shared/certificate"
	"waypost/shared/store"
	"waypost/shared/wholefile"
)

const copyVersion = 1

// copyFile is the certificates in the data folder. Their keys are encrypted, as in the catalog.
type copyFile struct {
	Version      int64                     `json:"version"`
	Certificates []certificate.Certificate `json:"certificates"`
}

func readCopy(path string) ([]certificate.Certificate, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var file copyFile
	if err == nil {
		err = json.Unmarshal(text, &file)
	}
	switch {
	case file.Version > copyVersion:
		return nil, &store.NewerError{What: path, Found: file.Version, Known: copyVersion}
	case err != nil:
		return nil, err
	}
	return file.Certificates, nil
}

func writeCopy(path string, hosts map[string]entry) error {
	file := copyFile{Version: copyVersion}
	for _, e := range hosts {
		if e.pair != nil {
			file.Certificates = append(file.Certificates, e.stored)
		}
	}
	if err := wholefile.Save(path, 0o600, func(w io.Writer) error { return json.NewEncoder(w).Encode(file) }); err != nil {
		return fmt.Errorf("copying the certificates to --data-dir: %w", err)
	}
	return nil
}
