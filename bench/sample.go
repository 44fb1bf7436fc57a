package main

import (
	"math/rand/v2"
	"slices"
	"time"
)

// How many rounds to sample, by how long one job takes.
const (
	manyRounds = 400 // milliseconds
	someRounds = 31  // tenths of a second
	fewRounds  = 7   // seconds
)

// A sampler takes one sample.
type sampler func() time.Duration

// timed samples the wall time of jobs that run one after another.
func (w *workspace) timed(jobs ...job) sampler {
	return func() (total time.Duration) {
		for _, j := range jobs {
			elapsed, _ := w.run(j, nil)
			total += elapsed
		}
		return total
	}
}

// medians returns each sampler's median. After one round to warm the caches, each round takes them
// in a new order, so that none always follows the same neighbour.
func (w *workspace) medians(rounds int, samplers ...sampler) []quantity {
	for _, sample := range samplers {
		sample()
	}
	samples := make([][]time.Duration, len(samplers))
	for range max(1, int(float64(rounds)*w.scale)) {
		for _, i := range rand.Perm(len(samplers)) {
			samples[i] = append(samples[i], samplers[i]())
		}
	}
	medians := make([]quantity, len(samplers))
	for i, times := range samples {
		slices.Sort(times)
		middle := (times[(len(times)-1)/2] + times[len(times)/2]) / 2
		medians[i] = quantity{middle.Seconds() * 1000, "ms"}
	}
	return medians
}

// A way is a job with the name that the table gives it.
type way struct {
	name string
	job
}

// added returns the time that the floor, and each way, adds to a job that runs a no-op tool.
func (w *workspace) added(rounds int, direct job, ways ...way) (floor yardstick, each []quantity) {
	minimal := direct
	minimal.argv = slices.Concat([]string{w.file("floor"), w.resolve(direct)}, direct.argv[1:])
	samplers := []sampler{w.timed(direct), w.timed(minimal)}
	for _, way := range ways {
		samplers = append(samplers, w.timed(way.job))
	}
	times := w.medians(rounds, samplers...)
	for _, time := range times[2:] {
		each = append(each, time.minus(times[0]))
	}
	return yardstick{"floor", times[1].minus(times[0])}, each
}
