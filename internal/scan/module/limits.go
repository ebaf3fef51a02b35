package module

import (
	"bytes"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// MaxNesting is how deep blocks and expressions may go. Each operator in a chain counts as a level,
// as it does in the syntax tree.
const MaxNesting = 1000

// maxJoinedBytes bounds the parser's copying: it joins a string's pieces one at a time, which takes quadratic time.
const maxJoinedBytes = 2 << 30

// maxTokens bounds the lexer's memory, which it takes for a whole file before any nesting can be seen.
const maxTokens = 700_000

// checkDensity counts what can be a token: each word, mark and line end.
func checkDensity(source []byte) *Problem {
	var tokens int
	var inWord bool
	for _, r := range string(source) {
		isLetter := r == '_' || unicode.IsLetter(r) || inWord && unicode.IsDigit(r)
		if r != ' ' && r != '\t' && r != '\r' && (!isLetter || !inWord) {
			tokens++
		}
		inWord = isLetter
	}
	if tokens <= maxTokens {
		return nil
	}
	return fileProblem(ruleOverLimit, 1, "The file is over the limit of %d words, brackets and other marks, "+
		"so it was not scanned. Split it, or leave it out with --exclude.", maxTokens)
}

var closingTokens = map[hclsyntax.TokenType]hclsyntax.TokenType{
	hclsyntax.TokenOBrace:          hclsyntax.TokenCBrace,
	hclsyntax.TokenOBrack:          hclsyntax.TokenCBrack,
	hclsyntax.TokenOParen:          hclsyntax.TokenCParen,
	hclsyntax.TokenOQuote:          hclsyntax.TokenCQuote,
	hclsyntax.TokenOHeredoc:        hclsyntax.TokenCHeredoc,
	hclsyntax.TokenTemplateInterp:  hclsyntax.TokenTemplateSeqEnd,
	hclsyntax.TokenTemplateControl: hclsyntax.TokenTemplateSeqEnd,
}

// openBracket is a bracket, quote or template sequence that has not been closed.
type openBracket struct {
	closer hclsyntax.TokenType
	// base is the depth just inside it, to which the end of an item returns.
	base         int
	endsAtBreaks bool
}

func nestingProblem(line int) *Problem {
	return fileProblem(ruleOverLimit, line, "The nesting is over the limit of %d levels, so the file was not scanned.",
		MaxNesting)
}

// checkParseLimits refuses what would overflow the parser's stack or stall it.
func checkParseLimits(tokens hclsyntax.Tokens) *Problem {
	open := []openBracket{{endsAtBreaks: true}}
	var depth, pieces, length int
	var joined int64
	for i, token := range tokens {
		inner := open[len(open)-1]
		switch token.Type {
		case hclsyntax.TokenStringLit, hclsyntax.TokenQuotedLit:
			pieces, length = pieces+1, length+len(token.Bytes)
			if joined += int64(length + 16*pieces); joined > maxJoinedBytes {
				return fileProblem(ruleOverLimit, token.Range.Start.Line,
					"A string is over the limit of about 10,000 lines, so the file was not scanned.")
			}
			continue
		case inner.closer:
			open, depth = open[:len(open)-1], inner.base-1
		case hclsyntax.TokenComma:
			depth = inner.base
		case hclsyntax.TokenNewline, hclsyntax.TokenComment:
			if inner.endsAtBreaks && bytes.HasSuffix(token.Bytes, []byte("\n")) {
				depth = inner.base
			}
		case hclsyntax.TokenTemplateControl:
			switch nextWord(tokens[i+1:]) {
			case "if", "for":
				depth++
			case "endif", "endfor":
				depth = max(depth-1, inner.base)
			}
		case hclsyntax.TokenOBrack:
			if i > 0 && tokens[i-1].Type != hclsyntax.TokenOBrack {
				depth++ // It may be an index, which wraps what comes before it.
			}
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion, hclsyntax.TokenPlus,
			hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
			hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual,
			hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq, hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq:
			depth++
		default:
		}
		pieces, length = 0, 0
		if closer, opens := closingTokens[token.Type]; opens {
			depth++
			endsAtBreaks := token.Type == hclsyntax.TokenOBrace && nextWord(tokens[i+1:]) != "for"
			open = append(open, openBracket{closer, depth, endsAtBreaks})
		}
		if depth > MaxNesting {
			return nestingProblem(token.Range.Start.Line)
		}
	}
	return nil
}

func nextWord(tokens hclsyntax.Tokens) string {
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenNewline && token.Type != hclsyntax.TokenComment {
			return string(token.Bytes)
		}
	}
	return ""
}
