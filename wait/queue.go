package wait

// queue is a heap of the checks that have an attempt to come, the earliest first.
type queue []*tracker

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].due.Before(q[j].due) }

func (q queue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].slot, q[j].slot = i, j
}

func (q *queue) Push(check any) {
	check.(*tracker).slot = len(*q)
	*q = append(*q, check.(*tracker))
}

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q, last.slot = (*q)[:len(*q)-1], -1
	return last
}
