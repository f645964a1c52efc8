package backup

import (
	"bytes"
	"testing"

	"waypost/shared/account"
	"waypost/shared/store/storetest"
)

func TestALogoAndAUTMTemplateSurvive(t *testing.T) {
	ctx, from, to := t.Context(), storetest.Standalone(t), storetest.Cluster(t, storetest.Engines(t))
	// As large as a logo of noise.
	logo := account.Logo{Workspace: "w", PNG: bytes.Repeat([]byte{0, 0x89, 0xff, '\n'}, 512*512), Width: 512, Height: 512}
	template := account.UTMTemplate{ID: "t", Workspace: "w", Name: "News", UTMValues: account.UTMValues{Source: "newsletter"}}
	must(t, from.Logos.Insert(ctx, logo), from.UTMTemplates.Insert(ctx, template))
	must(t, Restore(ctx, to, bytes.NewReader(archiveOf(t, from)), func(warning string) { t.Error(warning) }))

	gotLogo, err1 := to.Logos.Get(ctx, "w")
	gotTemplate, err2 := to.UTMTemplates.GetUnique(ctx, account.UTMTemplateKey("w", "news"))
	must(t, err1, err2)
	same(t, "the logo is whole", bytes.Equal(gotLogo.PNG, logo.PNG), true)
	same(t, "the template", gotTemplate, template)
}
