# Parses each text of a JSON list, and prints one line of JSON for it. No text is ever run.
# The line is a list of commands, or a string that says what went beyond them.
using namespace System.Management.Automation.Language
param($File)

# A variable is written as <name>, and anything else that is computed as <?>.
function Show($node) {
    switch ($node.GetType().Name) {
        'StringConstantExpressionAst' { return $node.Value }
        'ConstantExpressionAst' { return $node.Extent.Text }
        'ArrayLiteralAst' { return $(foreach ($item in $node.Elements) { Show $item }) -join '<,>' }
        'CommandParameterAst' {
            if ($node.Extent.Text -eq '--') { return '--' }
            $value = if ($node.Argument) { ':' + (Show $node.Argument) }
            return '<->' + $node.ParameterName + $value
        }
        'VariableExpressionAst' { return '<' + $node.Extent.Text + '>' }
        'ExpandableStringExpressionAst' {
            $format = $node.GetType().GetProperty('FormatExpression', [Reflection.BindingFlags]'Instance,NonPublic')
            $parts = @(foreach ($part in $node.NestedExpressions) { Show $part })
            try { return $format.GetValue($node) -f $parts } catch { return '<?>' }
        }
        'ScriptBlockExpressionAst' { return '{}' }
    }
    '<?>'
}

$inert = 'ScriptBlockAst', 'NamedBlockAst', 'PipelineAst', 'PipelineChainAst', 'CommandAst', 'CommandExpressionAst',
'CommandParameterAst', 'StringConstantExpressionAst', 'ConstantExpressionAst', 'ExpandableStringExpressionAst',
'VariableExpressionAst', 'ArrayLiteralAst', 'ParenExpressionAst', 'MemberExpressionAst', 'FileRedirectionAst',
'MergingRedirectionAst', 'ScriptBlockExpressionAst', 'BinaryExpressionAst', 'UnaryExpressionAst',
'AssignmentStatementAst', 'ExitStatementAst'

# A script block as the test would take most of the time.
$any = [Linq.Expressions.Expression]::Lambda([Func[Ast, bool]], [Linq.Expressions.Expression]::Constant($true),
    [Linq.Expressions.Expression]::Parameter([Ast])).Compile()

function Describe($text) {
    $errors = $null
    $tree = [Parser]::ParseInput($text, [ref]$null, [ref]$errors)
    if ($errors) { return 'error: ' + $errors[0].ErrorId }
    if ($tree.ScriptRequirements) { return 'requirements' }
    $found = [Collections.Generic.SortedList[int, object]]::new()
    foreach ($node in $tree.FindAll($any, $true)) {
        if ($node.GetType().Name -notin $inert -or $node.Background -or $node.Splatted) { return $node.GetType().Name }
        if ($node.InvocationOperator -eq 'Dot') { return 'dot sourcing' }
        $words = @()
        if ($node -is [AssignmentStatementAst]) {
            $words = @((Show $node.Left) + '=' + (Show $node.Right.Expression))
        } elseif ($node -is [CommandBaseAst]) {
            $words = @(foreach ($element in $node.CommandElements) { Show $element })
            $redirects = $node.Redirections
            if ($redirects.Count -gt 1) { $redirects = $redirects | Sort-Object { $_.Extent.StartOffset } }
            foreach ($redirect in $redirects) {
                if ($redirect -is [FileRedirectionAst]) { $words += '<>>' + (Show $redirect.Location) }
            }
            if ($words.Count -and $node.Parent -is [PipelineAst] -and $node.Parent.PipelineElements[0] -ne $node) { $words += '<|>' }
        }
        if ($words.Count) { $found.Add($node.Extent.EndOffset, $words) }
    }
    , @($found.Values)
}

foreach ($text in [Text.Json.JsonSerializer]::Deserialize([IO.File]::ReadAllText($File), [string[]])) {
    [Text.Json.JsonSerializer]::Serialize([object](Describe $text), [object])
}
