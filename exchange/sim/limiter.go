package sim

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"
)

const (
	weightPerMinute = 6000
	// refusalsBeforeBan leaves room for the requests that were under way at the first 429.
	refusalsBeforeBan = 10
	banLength         = 2 * time.Minute
	codeTooMany       = -1003
)

// limiter counts the current wall-clock minute's requests, from all clients together.
type limiter struct {
	minute           time.Time
	weight, refusals int
}

// admit charges a request's weight. If it reports false it has sent the refusal.
func (s *Server) admit(w http.ResponseWriter, weight int) bool {
	now, limited := time.Now(), s.remaining(RateLimit)
	s.mu.Lock()
	if minute := now.Truncate(time.Minute); !minute.Equal(s.limiter.minute) {
		s.limiter = limiter{minute: minute}
	}
	if s.limiter.weight += weight; s.limiter.weight > weightPerMinute {
		limited = max(limited, s.limiter.minute.Add(time.Minute).Sub(now))
	}
	if limited > 0 {
		s.limiter.refusals++
	}
	count := s.limiter
	s.mu.Unlock()

	w.Header().Set("X-MBX-USED-WEIGHT-1M", strconv.Itoa(count.weight))
	if limited > 0 && count.refusals > refusalsBeforeBan && !s.suffers(Ban) {
		s.Inject(Ban, banLength)
	}
	refuse := func(status int, wait time.Duration, message string) {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
		writeJSON(w, status, apiError{codeTooMany, message})
	}
	switch banned := s.remaining(Ban); {
	case banned > 0:
		refuse(http.StatusTeapot, banned, fmt.Sprintf("Too much request weight used; IP banned until %d.", now.Add(banned).UnixMilli()))
	case limited > 0:
		refuse(http.StatusTooManyRequests, limited, "Too much request weight used.")
	default:
		return true
	}
	return false
}
