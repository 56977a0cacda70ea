package tuning

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sqltoai/engine/catalog"
	"sqltoai/engine/plan"
	"sqltoai/engine/textfile"
)

func TestARenamedPlanHasTheSameFindingsAndNoName(t *testing.T) {
	files, _ := filepath.Glob("../../../shared/data/plans/*/*.sqlplan")
	if len(files) == 0 {
		t.Skip("the saved plans are not in ../shared/data/plans")
	}
	const secret = "Meier"
	names := regexp.MustCompile(`\b(Alias|Table|Index|Name)="\[[#@]?`)
	for _, file := range files {
		document, err := textfile.Read(file, plan.MaxBytes)
		if err != nil {
			t.Fatal(err)
		}
		plain, _ := plan.Read(document)
		document = names.ReplaceAllStringFunc(document, func(start string) string {
			if strings.HasSuffix(start, "@") {
				return start
			}
			return start + secret
		})
		renamed, err := plan.ReadRenamed(document, NewRenamer(NamesOf(&catalog.Catalog{}), "", false))
		if err != nil || !slices.EqualFunc(plain.Warnings, renamed.Warnings, func(a, b plan.Warning) bool { return a.Type == b.Type }) {
			t.Fatalf("%s: %v\n%v\n%v", file, err, plain.Warnings, renamed.Warnings)
		}
		if shown, _ := json.Marshal(renamed); strings.Contains(string(shown), secret) {
			t.Errorf("%s: %s", file, shown)
		}
	}
}
