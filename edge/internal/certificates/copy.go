package certificates

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"waypost/shared/certificate"
	"waypost/shared/store"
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
	draft, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err == nil {
		err = errors.Join(json.NewEncoder(draft).Encode(file), draft.Sync(), draft.Close())
	}
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("copying the certificates to --data-dir: %w", err)
	}
	return nil
}
