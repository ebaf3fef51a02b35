//go:build bench

package bench_test

import (
	"fmt"
	"math"
	"strings"
)

// chart plots lag against requests on logarithmic axes.
func chart(scores []score) string {
	const left, right, top, bottom = 70.0, 620.0, 40.0, 340.0
	x := func(requests float64) float64 { return left + (right-left)*math.Log(requests/5)/math.Log(300.0/5) }
	y := func(lag float64) float64 { return bottom - (bottom-top)*math.Log(lag/0.2)/math.Log(30/0.2) }

	var svg strings.Builder
	line := func(x1, y1, x2, y2 float64, style string) {
		fmt.Fprintf(&svg, `<line x1="%.0f" y1="%.0f" x2="%.0f" y2="%.0f" %s/>`+"\n", x1, y1, x2, y2, style)
	}
	label := func(x, y float64, anchor, text string) {
		fmt.Fprintf(&svg, `<text x="%.0f" y="%.0f" text-anchor="%s">%s</text>`+"\n", x, y, anchor, text)
	}
	svg.WriteString(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 660 390" font-family="sans-serif" font-size="13" fill="#222">` + "\n" +
		`<rect width="660" height="390" fill="#fff"/>` + "\n")
	for _, requests := range []float64{5, 10, 30, 100, 300} {
		line(x(requests), top, x(requests), bottom, `stroke="#e4e4e4"`)
		label(x(requests), bottom+18, "middle", fmt.Sprint(requests))
	}
	for _, lag := range []float64{0.2, 0.5, 1, 3, 10, 30} {
		line(left, y(lag), right, y(lag), `stroke="#e4e4e4"`)
		label(left-8, y(lag)+4, "end", fmt.Sprint(lag, " s"))
	}
	label(left, top-16, "start", "Mean lag (lower is better)")
	label((left+right)/2, bottom+40, "middle", "Mean requests per wait (fewer is better)")

	bound := lowerBound(5, 900)
	line(x(5), y(bound/5), x(300), y(bound/300), `stroke="#888" stroke-dasharray="5 4"`)
	label(x(80), y(bound/80)+22, "end", "about the best that any schedule can do")
	for i, s := range scores {
		colour := "#777"
		if i == 0 {
			colour = "#1565c0"
		}
		fmt.Fprintf(&svg, `<circle cx="%.0f" cy="%.0f" r="6" fill="%s"/>`+"\n", x(s.requests), y(s.meanLag), colour)
		label(x(s.requests)+10, y(s.meanLag)-6, "start", s.name)
	}
	return svg.String() + "</svg>\n"
}

// lowerBound is the least mean lag times mean requests for log-uniform ready times. With a density f and a chance S of
// still waiting, Cauchy-Schwarz gives half the square of the integral of the root of f times S.
func lowerBound(low, high float64) float64 {
	const step = 0.01
	var integral float64
	for at, span := low, math.Log(high/low); at < high; at += step {
		integral += math.Sqrt(1/(at*span)*math.Log(high/at)/span) * step
	}
	return integral * integral / 2
}
