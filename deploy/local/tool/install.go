package tool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

const installTimeout = 10 * time.Minute

func (t Tool) install(ctx context.Context, dir string) error {
	if os.Getenv(FetchVariable) == "false" {
		return errors.New("not fetched")
	}
	manager, args, err := t.installer(dir)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Fetching %s into %s\n", t.Name, dir)
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	if output, err := exec.CommandContext(ctx, manager, args...).CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "%s %s\n%s\n", manager, strings.Join(args, " "), output)
		return fmt.Errorf("%s: %w", manager, err)
	}
	return nil
}

func (t Tool) installer(dir string) (manager string, args []string, err error) {
	if t.npm != "" {
		return "npm", []string{"install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", t.npm}, nil
	}
	for _, manager := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(manager); err == nil {
			args := []string{"create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}
			return manager, append(args, t.conda...), nil
		}
	}
	return "", nil, errors.New("no micromamba, mamba or conda on PATH")
}
