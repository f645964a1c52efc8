// Notices prints the licence notices of everything that is linked into the packages it is given, for GOOS and GOARCH.
// It fails if a module has none, so that no release goes out without one.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const preface = `Waypost's programs contain the works below, each under its own terms.

This product includes IP2Location LITE data available from https://lite.ip2location.com.
The map's outlines are from Natural Earth (https://www.naturalearthdata.com), and the time
zones from the IANA Time Zone Database. Both are in the public domain.
`

const goName = "Go and its standard library"

var noticeName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|copyright|notice|patents)([-._].*)?$`)

// linkedPackage is what is needed of the output of go list.
type linkedPackage struct {
	Dir, Root string
	Standard  bool
	Module    struct {
		Path, Version, Dir string
		Main               bool
	}
}

// work is a module, or Go itself, with the folders of its linked packages and those above them.
type work struct {
	root    string
	folders map[string]bool
}

func main() {
	log.SetFlags(0)
	works, err := linkedWorks(os.Args[1:])
	if err == nil {
		err = write(os.Stdout, works)
	}
	if err != nil {
		log.Fatal("gathering licence notices: ", err)
	}
}

func linkedWorks(packages []string) (map[string]work, error) {
	list := exec.Command("go", append([]string{"list", "-deps", "-json=Dir,Root,Standard,Module"}, packages...)...)
	list.Stderr = os.Stderr
	listed, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	works := map[string]work{}
	for decoder := json.NewDecoder(bytes.NewReader(listed)); decoder.More(); {
		var p linkedPackage
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		name, root := p.Module.Path+" "+p.Module.Version, p.Module.Dir
		if p.Module.Main {
			continue
		} else if p.Standard {
			name, root = goName, p.Root
		}
		if _, seen := works[name]; !seen {
			works[name] = work{root, map[string]bool{root: true}}
		}
		for dir := p.Dir; len(dir) > len(root); dir = filepath.Dir(dir) {
			works[name].folders[dir] = true
		}
	}
	return works, nil
}

func write(out io.Writer, works map[string]work) error {
	text := bytes.NewBufferString(preface)
	for _, name := range slices.Sorted(maps.Keys(works)) {
		paths, err := works[name].notices()
		if err != nil {
			return err
		}
		if len(paths) == 0 && name == goName { // Debian and Homebrew keep its file elsewhere
			fmt.Fprintf(text, "\n%s: LICENSE is that of golang.org/x/sys, below.\n", name)
		} else if len(paths) == 0 {
			return fmt.Errorf("%s has no licence file in %s", name, works[name].root)
		}
		for _, path := range paths {
			notice, err := os.ReadFile(filepath.Join(works[name].root, path))
			if err != nil {
				return err
			}
			fmt.Fprintf(text, "\n%s\n%s: %s\n\n%s\n", strings.Repeat("=", 80), name, path, bytes.TrimRight(notice, "\r\n"))
		}
	}
	_, err := text.WriteTo(out)
	return err
}

// notices returns the paths, from the root, of the work's notices.
func (w work) notices() (paths []string, err error) {
	for _, dir := range slices.Sorted(maps.Keys(w.folders)) {
		files, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if !file.IsDir() && noticeName.MatchString(file.Name()) && filepath.Ext(file.Name()) != ".go" {
				paths = append(paths, filepath.Join(".", strings.TrimPrefix(dir, w.root), file.Name()))
			}
		}
	}
	return paths, nil
}
