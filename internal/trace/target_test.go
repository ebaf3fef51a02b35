package trace

import (
	"fmt"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

func TestTargetsLoseTheirPathsAndStayApart(t *testing.T) {
	safe := withoutPaths([]string{"https://h/a", "https://h/b", "https://h/", "h:5432"})
	testenv.Equal(t, fmt.Sprint(safe), "[https://h/~ca978112 https://h/~3e23e816 https://h/ h:5432]")
}
