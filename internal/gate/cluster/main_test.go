package cluster_test

import (
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
