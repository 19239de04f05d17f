package confidence

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheTrainerHasTheSameFigure(t *testing.T) {
	module, err := os.ReadFile("../../train/signwire_train/showable.py")
	require.NoError(t, err)
	require.Contains(t, string(module), fmt.Sprintf("\nSHOWABLE = %v\n", Showable))
}
