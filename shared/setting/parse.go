package setting

import "github.com/alecthomas/kong"

// Options are how every Waypost program reads its command line and environment.
// listen and opsListen are the program's default addresses.
func Options(name, description, version, listen, opsListen string) []kong.Option {
	return []kong.Option{
		kong.Name(name),
		kong.Description(description),
		kong.DefaultEnvars("WAYPOST"),
		Durations(),
		kong.Vars{"version": name + " " + version, "listen": listen, "ops_listen": opsListen},
	}
}

// Version is the --version flag. It has no environment variable, because
// deployments commonly use WAYPOST_VERSION for the image tag.
type Version struct {
	Version kong.VersionFlag `env:"-" help:"Print the version."`
}
