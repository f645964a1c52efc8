package remote

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// fingerprint stands for a link of the old server as it was read, with its number of visits.
type fingerprint [12]byte

func fingerprintOf(text []byte) fingerprint {
	sum := sha256.Sum256(text)
	return fingerprint(sum[:len(fingerprint{})])
}

// checkpoint lists the links that an unfinished import has done, so that its next run can pass over them.
// It only saves time: the server counts nothing twice without it.
type checkpoint struct {
	// path is empty if nothing is kept.
	path string
	done map[fingerprint]bool
}

// openCheckpoint reads the checkpoint of the import that the texts identify, from the user's cache folder.
func openCheckpoint(identity ...string) checkpoint {
	folder, err := os.UserCacheDir()
	if err != nil {
		return checkpoint{}
	}
	name := fingerprintOf([]byte(strings.Join(identity, "\n")))
	c := checkpoint{path: filepath.Join(folder, "waypost", "import-"+hex.EncodeToString(name[:])), done: map[fingerprint]bool{}}
	stored, _ := os.ReadFile(c.path) // without one the import starts from the beginning
	for piece := range slices.Chunk(stored, len(fingerprint{})) {
		if len(piece) == len(fingerprint{}) {
			c.done[fingerprint(piece)] = true
		}
	}
	return c
}

func (c checkpoint) add(links []fingerprint) error {
	if c.path == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(c.path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(c.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	var text []byte
	for _, l := range links {
		text = append(text, l[:]...)
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

// remove makes the next run read everything.
func (c checkpoint) remove() { _ = os.Remove(c.path) }
