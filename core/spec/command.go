// Package spec is the command model: what a command-line program accepts, as plain data.
// Plugins produce it, `inspect --json` prints it, and tools are built from it.
//
// Its exported names and JSON keys are a promised API: they may be added to, and do not change.
// A Command from outside must pass Check before it is used.
package spec

// Command describes a program or one of its subcommands.
type Command struct {
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
	// Summary says what the command does, in one sentence.
	Summary string `json:"summary,omitempty"`
	// Usage is the synopsis without its "Usage:" label, one form a line.
	Usage       string       `json:"usage,omitempty"`
	Options     []Option     `json:"options,omitempty"`
	Positionals []Positional `json:"positionals,omitempty"`
	Subcommands []Command    `json:"subcommands,omitempty"`
	// OperandsFirst is set where operands must precede the flags, as in `find PATH -name X`.
	OperandsFirst bool `json:"operandsFirst,omitempty"`
	// OptionsFirst is set where the words after the first operand are not read as flags, as in `env PROGRAM -x`.
	OptionsFirst bool `json:"optionsFirst,omitempty"`
	// FullHelp holds the arguments that the page names for fuller help, such as `--help all`.
	FullHelp []string `json:"fullHelp,omitempty"`
	// MoreHelp holds the other pages that the page names for more flags or subcommands.
	MoreHelp []Pointer `json:"moreHelp,omitempty"`
}

// Option is one flag in all its spellings.
type Option struct {
	// Names are the spellings with their dashes: "-m", "--message", "-name".
	Names []string `json:"names"`
	Value Arity    `json:"value"`
	// Count is the number of values, where that is fixed and above one.
	Count int `json:"count,omitempty"`
	// Variadic is set where the flag takes every following word that is not a flag.
	Variadic bool `json:"variadic,omitempty"`
	// Greedy is set where an optional value may also be the next word, as in `--color [WHEN]`.
	// With a required value, the flag may take the words after that value too.
	Greedy   bool `json:"greedy,omitempty"`
	Repeat   bool `json:"repeat,omitempty"`
	Required bool `json:"required,omitempty"`
	Join     Join `json:"join,omitempty"`
	// Negation is the one word that turns the flag off: "--no-color", "--watch=false".
	Negation string `json:"negation,omitempty"`
	// Inherited marks a flag that the page lists as belonging to a parent command.
	Inherited bool `json:"inherited,omitempty"`
	// Leading marks a flag that precedes the others, and the operands even under OperandsFirst: `find -L PATH`.
	Leading bool `json:"leading,omitempty"`
	Role    Role `json:"role,omitempty"`
	// Terminator is the word that ends a command given as the flag's values, as in `-exec rm {} ;`.
	Terminator string `json:"terminator,omitempty"`
	// OrderedWith names the flags that mean something else before this one than after it.
	OrderedWith []string `json:"orderedWith,omitempty"`
	Argument
}

// Positional is an operand.
type Positional struct {
	Required bool `json:"required,omitempty"`
	Repeat   bool `json:"repeat,omitempty"`
	Argument
}

// Argument holds what a flag's value and an operand have in common.
type Argument struct {
	// Placeholder is the value's name in the help, without brackets: "FILE".
	Placeholder string   `json:"placeholder,omitempty"`
	Type        Type     `json:"type,omitempty"`
	Choices     []string `json:"choices,omitempty"`
	// Exhaustive is set where the program accepts nothing but Choices.
	Exhaustive  bool   `json:"exhaustive,omitempty"`
	Default     string `json:"default,omitempty"`
	Description string `json:"description,omitempty"`
}

// Arity says whether a flag takes a value.
type Arity string

// The arities.
const (
	NoValue       Arity = "none"
	RequiredValue Arity = "required"
	OptionalValue Arity = "optional"
)

// Role says where a flag must stand. With the zero Role it may stand anywhere among the flags;
// in an expression, it is a test.
type Role string

// The roles.
const (
	// Last follows every other flag and precedes the operands, as in `python -O -m MODULE ARG`.
	Last Role = "last"
	// Rest takes the rest of the line as a command, flags included, as in `fd PATTERN --exec rm -f`.
	Rest Role = "rest"
	// Setting precedes the tests of an expression, as `-maxdepth` does.
	Setting Role = "setting"
	// Operator joins or negates the parts of an expression, as `-or` does.
	Operator Role = "operator"
	// Output prints what the tests before it selected, as `-print` does.
	Output Role = "output"
	// Action does something else with what the tests before it selected, as `-delete` does.
	Action Role = "action"
)

// Type narrows a value. The zero Type is any text.
type Type string

// The types.
const (
	Text    Type = ""
	Integer Type = "integer"
	Number  Type = "number"
)

// Join says how a value may follow its flag.
type Join string

// The join styles.
const (
	// JoinUnknown: the next word works, and the page says nothing of other forms.
	JoinUnknown Join = ""
	// JoinEither: the next word, `--name=value` and `-nvalue` all work.
	JoinEither Join = "either"
	// JoinSeparate: only the next word works, and it is taken even if it starts with a dash.
	JoinSeparate Join = "separate"
	// JoinEquals: only `name=value` works, whatever the spelling, as in `-std=c11`.
	JoinEquals Join = "equals"
	// JoinAttached: only `namevalue` works, as in `-Wl,--as-needed` or `-Xmx1g`.
	JoinAttached Join = "attached"
)
