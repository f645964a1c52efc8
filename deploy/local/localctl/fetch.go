package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"waypost/deploy/local/tool"
)

type fetchCommand struct {
	Names []string `arg:"" optional:"" help:"Which tools; all by default."`
}

func (c fetchCommand) Run(ctx context.Context) error {
	wanted, err := c.tools()
	if err != nil {
		return err
	}
	var failures []error
	for _, t := range wanted {
		path, err := t.Path(ctx)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		fmt.Println(path)
	}
	return errors.Join(failures...)
}

func (c fetchCommand) tools() ([]tool.Tool, error) {
	all := tool.All()
	if len(c.Names) == 0 {
		return all, nil
	}
	var wanted []tool.Tool
	for _, name := range c.Names {
		i := slices.IndexFunc(all, func(t tool.Tool) bool { return t.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("no tool is named %q", name)
		}
		wanted = append(wanted, all[i])
	}
	return wanted, nil
}
