%token NUM
%nonassoc '<'
%left '+' '-'
%left '*' '/'
%precedence NEG
%right '^'
%%
exp : NUM
    | exp '<' exp       { $$ = $1 < $3; }
    | exp '+' exp       { $$ = $1 + $3; }
    | exp '-' exp       { $$ = $1 - $3; }
    | exp '*' exp       { $$ = $1 * $3; }
    | exp '/' exp       { $$ = $1 / $3; }
    | '-' exp %prec NEG { $$ = -$2; }
    | exp '^' exp       { $$ = pow($1, $3); }
    | '(' exp ')'       { $$ = $2; }
    ;
