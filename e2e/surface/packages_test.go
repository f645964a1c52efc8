package surface

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"waypost/deploy/local/enginetest"
	"waypost/e2e/stack"
)

// addPackages notes what the packages outside internal folders export, as the compiler sees it.
func (f facts) addPackages(t *testing.T, source string) {
	list := exec.CommandContext(t.Context(), "go", "list", "-export", "-f", "{{.ImportPath}} {{.Export}}", "./shared/...", "./edge", "./control")
	list.Dir = source
	compiled := map[string]string{}
	for line := range strings.Lines(enginetest.Output(t, list)) {
		if path, file, _ := strings.Cut(strings.TrimSpace(line), " "); !strings.Contains(path, "/internal/") && file != "" {
			compiled[path] = file
		}
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for path := range compiled {
		p, err := packages.Import(path)
		stack.Must(t, err)
		for _, name := range p.Scope().Names() {
			f.addObject("go "+path, p.Scope().Lookup(name))
		}
	}
}

func (f facts) addObject(owner string, o types.Object) {
	if !o.Exported() {
		return
	}
	subject := owner + "." + o.Name()
	if c, ok := o.(*types.Const); ok && c.Type().String() == "waypost/shared/fault.Code" {
		f.add("error code %s", c.Val())
	}
	if _, isType := o.(*types.TypeName); !isType {
		f.add("%s %s", subject, types.TypeString(withoutNames(o.Type()), (*types.Package).Name))
		return
	}
	f.add("%s", subject)
	for _, receiver := range []types.Type{o.Type(), types.NewPointer(o.Type())} {
		for method := range types.NewMethodSet(receiver).Methods() {
			f.addObject(subject, method.Obj())
		}
	}
	f.addFields(subject, o.Type())
}

func (f facts) addFields(subject string, of types.Type) {
	if s, ok := of.Underlying().(*types.Struct); ok {
		for field := range s.Fields() {
			f.addObject(subject, field)
			if field.Embedded() {
				f.addFields(subject, field.Type())
			}
		}
	}
}

// withoutNames drops the names of a function's parameters and results, on which no caller depends.
func withoutNames(of types.Type) types.Type {
	signature, ok := of.(*types.Signature)
	if !ok {
		return of
	}
	unnamed := func(list *types.Tuple) *types.Tuple {
		var all []*types.Var
		for v := range list.Variables() {
			all = append(all, types.NewParam(token.NoPos, nil, "", withoutNames(v.Type())))
		}
		return types.NewTuple(all...)
	}
	return types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())
}
