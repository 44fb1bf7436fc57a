package main

import (
	"os"
	"testing"
)

func TestRuleReferenceIsCurrent(t *testing.T) {
	if page, err := os.ReadFile("../../docs/rules.md"); err != nil || string(page) != reference(sortedRules()) {
		t.Errorf("docs/rules.md is stale; run make docs (%v)", err)
	}
}
