package english

// Input is what is known about one sentence. Any part of it can be absent.
type Input struct {
	// The sentence that went to air before this one.
	Previous string `json:"previous"`
	// The signs and spelled words in the order they were made. Give the doubtful ones too:
	// context can make one sure enough to show, and the rest tell that part of the sentence was missed.
	Read []Item `json:"read"`
	// The brows were raised, as for a question that takes yes or no.
	Question bool `json:"question"`
	// Some of the signing was lost or withheld, or the head shook. Its words may only be given as fragments.
	Broken bool `json:"broken"`
	// Words on screen, or describing the picture.
	Background []string `json:"background"`
	// The sign encoder's features, one row for each of its steps. Only a model that UsesVideo reads them.
	Video [][]float32 `json:"video"`
	// Guess also allows words that trace to nothing read. It holds only with Video, on a model that UsesVideo.
	Guess bool `json:"guess"`
	// The sentence of the channel's script that the signing was found to be. Its wording is used if all its words were read.
	Script string `json:"script"`
}

// Item is one sign, or one spelled word.
type Item struct {
	// What it may mean, best first. A spelled word has one candidate: its text as resolved.
	Candidates []Candidate `json:"readings"`
	Spelled    bool        `json:"spelled"`
	// The signer shook their head during it.
	Headshake bool `json:"headshake"`
	// The language model may not make it surer or less sure.
	Settled bool `json:"settled"`
}

// Candidate is a gloss, or the text of a spelled word.
type Candidate struct {
	Text string `json:"text"`
	// Other English words that the same sign stands for, the likeliest first.
	Keywords []string `json:"keywords"`
	// The chance that it is right, from 0 to 1.
	Confidence float32 `json:"confidence"`
}

// Draft is the caption for one sentence's input.
type Draft struct {
	Words []Word `json:"words"`
	// The words make no sentence, and stand in the order in which they were signed. There may be none.
	Fragment bool `json:"fragment"`
	// That of the least sure item that the caption rests on.
	Confidence float32 `json:"confidence"`
}

// NoItem is the Item of a word that traces to nothing read: a function word, or a guess.
const NoItem = -1

// Word is one item's English, which can be a phrase, or a function word.
type Word struct {
	Text string `json:"text"`
	// The comma, full stop or question mark that follows it.
	Punctuation string `json:"punctuation"`
	// Its index in Input.Read, or NoItem. A numeral has that of its first sign.
	Item int `json:"item"`
	// Which of the item's candidates it is.
	Candidate int `json:"reading"`
	// The chance that it was signed, given the whole sentence and its context. A function word has the draft's.
	// Only a guess is under 0.5.
	Confidence float32 `json:"confidence"`
}
