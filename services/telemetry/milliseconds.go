package telemetry

import (
	"encoding/json"
	"math"
	"strconv"
	"time"
)

// Milliseconds is a duration that JSON holds in milliseconds, to two decimals.
type Milliseconds time.Duration

// MarshalJSON writes a number.
func (m Milliseconds) MarshalJSON() ([]byte, error) {
	return json.Marshal(math.Round(100*m.number()) / 100)
}

// UnmarshalJSON reads a number.
func (m *Milliseconds) UnmarshalJSON(data []byte) error {
	var number float64
	err := json.Unmarshal(data, &number)
	*m = Milliseconds(math.Round(number * float64(time.Millisecond)))
	return err
}

// String has a decimal only under 10 ms.
func (m Milliseconds) String() string {
	decimals := 0
	if math.Abs(m.number()) < 10 {
		decimals = 1
	}
	return strconv.FormatFloat(m.number(), 'f', decimals, 64) + " ms"
}

func (m Milliseconds) number() float64 { return float64(m) / float64(time.Millisecond) }
