package lists

import (
	"slices"
	"testing"
)

func TestHelpersLeaveTheirArgumentAlone(t *testing.T) {
	values := []int{3, 2, 3, 4}
	isOdd := func(n int) bool { return n%2 == 1 }
	got := slices.Concat(Filter(values, isOdd), Without(values, isOdd), Distinct(values))
	if !slices.Equal(got, []int{3, 3, 2, 4, 3, 2, 4}) || !slices.Equal(values, []int{3, 2, 3, 4}) {
		t.Errorf("got %v of %v", got, values)
	}
	if first, found := Find(values, isOdd); first != 3 || !found || All(values, isOdd) {
		t.Errorf("the first odd value is %d, %t", first, found)
	}
}
