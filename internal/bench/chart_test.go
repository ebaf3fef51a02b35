//go:build bench

package bench_test

import (
	"fmt"
	"math"
	"strings"
)

// series is one kind of peer, at longer and longer waits.
type series struct {
	name   string
	points []profile
}

const (
	panelWidth, panelTop, panelBottom = 360.0, 50.0, 340.0
	leastLag, mostLag                 = 2.0, 250.0
	// leastEarly stands for anything lower too, since a logarithmic axis has no zero.
	leastEarly = 0.1
	gateColor  = "#0b57d0"
)

var peerColors = []string{"#777777", "#d55e00", "#009e73", "#cc79a7"}

type drawing struct{ strings.Builder }

func (d *drawing) add(format string, values ...any) { fmt.Fprintf(&d.Builder, format+"\n", values...) }

func (d *drawing) line(x1, y1, x2, y2 float64, color string, width int) {
	d.add(`<line x1="%.0f" y1="%.0f" x2="%.0f" y2="%.0f" stroke="%s" stroke-width="%d"/>`, x1, y1, x2, y2, color, width)
}

func (d *drawing) dot(x, y float64, color string, radius int) {
	d.add(`<circle cx="%.0f" cy="%.0f" r="%d" fill="%s"/>`, x, y, radius, color)
}

func (d *drawing) label(x, y float64, anchor, color, text string) {
	d.add(`<text x="%.0f" y="%.0f" text-anchor="%s" fill="%s">%s</text>`, x, y, anchor, color, text)
}

// chart plots early releases on the backends scenario against lag: on clean services, and on those same backends.
func chart(gates []profile, peers ...series) string {
	var d drawing
	d.add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 440" font-family="sans-serif" font-size="13">`)
	d.add(`<rect width="900" height="440" fill="#fff"/>`)
	d.label(450, 26, "middle", "#222", "Early releases when backends turn ready one by one (lower and further left is better)")
	d.panel(70, "Mean lag on clean services", func(p profile) float64 { return p.clean.lag }, gates, peers)
	d.panel(510, "Mean lag on these backends", func(p profile) float64 { return p.backends.lag }, gates, peers)
	left := 70.0
	entry := func(name, color string, radius int) {
		d.dot(left, 414, color, radius)
		d.label(left+12, 418, "start", "#222", name)
		left += 45 + 7*float64(len(name))
	}
	entry("default gate", gateColor, 6)
	for i, peer := range peers {
		entry(peer.name, peerColors[i], 4)
	}
	return d.String() + "</svg>\n"
}

func (d *drawing) panel(left float64, title string, lag func(profile) float64, gates []profile, peers []series) {
	x := func(lag float64) float64 { return left + panelWidth*math.Log(lag/leastLag)/math.Log(mostLag/leastLag) }
	y := func(early float64) float64 {
		return panelBottom - (panelBottom-panelTop)*math.Log(max(early, leastEarly)/leastEarly)/math.Log(100/leastEarly)
	}
	for _, seconds := range []float64{3, 10, 30, 100} {
		d.line(x(seconds), panelTop, x(seconds), panelBottom, "#e4e4e4", 1)
		d.label(x(seconds), panelBottom+20, "middle", "#222", fmt.Sprint(seconds, " s"))
	}
	for _, early := range []float64{leastEarly, 1, 10, 100} {
		text := fmt.Sprint(early, "%")
		if early == leastEarly {
			text = "≤ " + text
		}
		d.line(left, y(early), left+panelWidth, y(early), "#e4e4e4", 1)
		d.label(left-8, y(early)+4, "end", "#222", text)
	}
	d.label(left+panelWidth/2, panelBottom+42, "middle", "#222", title)

	for i, peer := range peers {
		for j, p := range peer.points {
			before := peer.points[max(j-1, 0)]
			d.line(x(lag(before)), y(before.backends.early), x(lag(p)), y(p.backends.early), peerColors[i], 2)
			d.dot(x(lag(p)), y(p.backends.early), peerColors[i], 3)
		}
	}
	for _, p := range gates {
		name, _, _ := strings.Cut(p.name, "_")
		d.dot(x(lag(p)), y(p.backends.early), gateColor, 6)
		d.label(x(lag(p))-9, y(p.backends.early)+4, "end", gateColor, name)
	}
}
