package observe

import "regexp"

// A name with at most one number in it, such as AADSTS700016 or InvalidID.NotFound; a few words; or a short number.
var codeShape = regexp.MustCompile(`^([A-Za-z_.-]+(\d{1,8}[A-Za-z_.-]*)?|[A-Za-z]{1,12}( [A-Za-z]{1,12}){1,2}|-?[\d.]{1,8})$`)

const longestCode = 80

var wordBreak = regexp.MustCompile(`[a-z][A-Z]`)

// IsCode says whether a service's text is a short code word. No other text of theirs may be saved or traced.
func IsCode(text string) bool {
	if len(text) > longestCode || !codeShape.MatchString(text) {
		return false
	}
	// A key of letters alone changes case more often than words do.
	breaks := len(wordBreak.FindAllString(text, -1))
	return breaks < 4 || breaks*5 < len(text)
}

// Code is the text if it is empty or a code word, and otherwise words of our own.
func Code(text string) string {
	if text == "" || IsCode(text) {
		return text
	}
	return "other text"
}
