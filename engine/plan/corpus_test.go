package plan

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sqltoai/engine/textfile"
)

const corpusFolder = "../../../shared/data/plans"

type savedPlan struct {
	Operators int `json:"relops"`
	text      string
}

// corpus returns plans saved from real servers, which are not part of the repository.
func corpus(t testing.TB) map[string]*savedPlan {
	facts, err := os.ReadFile(filepath.Join(corpusFolder, "facts.json"))
	if err != nil {
		t.Skip("the saved plans are not in ../shared/data/plans")
	}
	var plans map[string]*savedPlan
	if err := json.Unmarshal(facts, &plans); err != nil {
		t.Fatal(err)
	}
	for name, p := range plans {
		if p.text, err = textfile.Read(filepath.Join(corpusFolder, name), MaxBytes); err != nil {
			t.Fatal(err)
		}
	}
	return plans
}

// firstFindings is model-labelled: what matters most in each plan that has a real problem. All others must stay at Info.
var firstFindings = map[string]Type{
	"HashSpillDetails": Spill, "batch_hash_table_build": Spill, "spilltotempdb": Spill, "excellent-parallel-spill": Spill, "spill_plan": Spill,
	"index_update": MissingIndex, "How_many_upvotes_do_I_have_for_each_tag": MissingIndex, "how_unsung_am_i": MissingIndex,
	"my_comment_score_distribution": MissingIndex, "what_is_my_accepted_answer_percentage_rate": MissingIndex,
	"case_predicate_plan": MissingIndex, "local_variable_plan": MissingIndex, "parallel-skew": MissingIndex, "top_above_scan_plan": MissingIndex,
	"isnull_plan": NonSargablePredicate, "non_sargable_function_plan": NonSargablePredicate, "Compare1_Plan1_Slow": NonSargablePredicate,
	"eager_index_spool_plan": EagerIndexSpool, "lazy_spool_plan": EagerIndexSpool,
	"Not_showing_Seek_Predicates": EstimateMismatch, "issue7": ScanWithPredicate, "inequality_index": GrantWait,
	"convert_implicit_plan": ImplicitConversion, "cte_multi_ref_plan": RepeatedCte, "join_or_clause_plan": OrInJoin,
	"leading_wildcard_like_plan": LeadingWildcard, "many_to_many_merge_plan": ManyToManyMerge, "mismatched_data_type_plan": TypeMismatchSeek,
	"param-sniffing-posttypeid2": ParameterSniffing, "pspo-example": KeyLookup, "row-count-spool-slow": NotInNullable,
	"serially-parallel": ParallelSkew, "slow-multi-seek": HotNestedLoops, "tvf_plan": TableValuedFunction, "udf_plan": ScalarUdf,
}

func TestSavedPlans(t *testing.T) {
	quoted := regexp.MustCompile(`\w*'\w*`)
	for name, p := range corpus(t) {
		report := mustRead(t, p.text)
		if report.OperatorCount != p.Operators {
			t.Errorf("%s: %d operators, want %d", name, report.OperatorCount, p.Operators)
		}
		var first Type
		if len(report.Warnings) > 0 && report.Warnings[0].Severity != SeverityInfo {
			first = report.Warnings[0].Type
		}
		if want := firstFindings[strings.TrimSuffix(path.Base(name), path.Ext(name))]; first != want {
			t.Errorf("%s: the first finding above Info is %q, want %q", name, first, want)
		}
		for _, text := range quoted.FindAllString(strings.ReplaceAll(output(t, report), "'DISABLE_OPTIMIZER_ROWGOAL'", ""), -1) {
			if !strings.HasSuffix(text, "'s") {
				t.Errorf("%s: a literal came out: %s", name, text)
			}
		}
	}
}

func BenchmarkSavedPlans(b *testing.B) {
	plans := corpus(b)
	var size int64
	for _, p := range plans {
		size += int64(len(p.text))
	}
	b.SetBytes(size)
	b.ReportAllocs()
	for b.Loop() {
		for _, p := range plans {
			mustRead(b, p.text)
		}
	}
}
