package par

import "testing"

func TestWaitsInVainGrowShortAndOthersLongAgain(t *testing.T) {
	// wait returns how many times Briefly yields for something that takes so many.
	wait := func(needed int) (tries int) {
		tries = -1
		Briefly(func() bool {
			tries++
			return tries == needed
		})
		return tries
	}
	const never = -1
	for range 10 {
		wait(never)
	}
	if tries := wait(never); tries != leastTries {
		t.Errorf("after waits in vain it tried %d times, want %d", tries, leastTries)
	}
	for range 10 {
		wait(5)
	}
	if tries := wait(never); tries != mostTries {
		t.Errorf("after short waits it tried %d times, want %d", tries, mostTries)
	}
}
