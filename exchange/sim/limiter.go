package sim

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"
)

const (
	// refusalsBeforeBan leaves room for the requests that were under way at the first 429.
	refusalsBeforeBan = 10
	banLength         = 2 * time.Minute
)

// limiter counts the requests of the current span of wall-clock time, from all clients together.
type limiter struct {
	began            time.Time
	weight, refusals int
}

// charge adds weight to the current span. It returns the count, and for how long the limit is exceeded.
func (s *Server) charge(weight int) (count limiter, exceeded time.Duration) {
	now, span := time.Now(), s.dialect.per
	if !s.dialect.isBinance {
		span = time.Duration(float64(span) / s.Pace())
	}
	exceeded = s.remaining(RateLimit)
	s.mu.Lock()
	defer s.mu.Unlock()
	if began := now.Truncate(span); !began.Equal(s.limiter.began) {
		s.limiter = limiter{began: began}
	}
	if s.limiter.weight += weight; s.limiter.weight > s.dialect.weight {
		exceeded = max(exceeded, s.limiter.began.Add(span).Sub(now))
	}
	if exceeded > 0 {
		s.limiter.refusals++
	}
	return s.limiter, exceeded
}

// admit charges a request's weight. If it reports false it has sent the refusal.
func (s *Server) admit(w http.ResponseWriter, weight int) bool {
	count, exceeded := s.charge(weight)
	if s.dialect.isBinance {
		w.Header().Set("X-MBX-USED-WEIGHT-1M", strconv.Itoa(count.weight))
		if exceeded > 0 && count.refusals > refusalsBeforeBan && !s.suffers(Ban) {
			s.Inject(Ban, banLength)
		}
	}
	status, body, banned := http.StatusTooManyRequests, []byte(s.dialect.tooMany), s.remaining(Ban)
	if exceeded == 0 && banned == 0 {
		return true
	}
	if s.dialect.isBinance {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(cmp.Or(banned, exceeded).Seconds()))))
		if banned > 0 {
			status, body = http.StatusTeapot, marshal(apiError{-1003, fmt.Sprintf("Too much request weight used; IP banned until %d.", time.Now().Add(banned).UnixMilli())})
		}
	}
	writeJSON(w, status, body)
	return false
}
