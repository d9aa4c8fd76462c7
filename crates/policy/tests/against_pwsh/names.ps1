# Prints this pwsh's aliases, and the parameter that each spelling stands for. No cmdlet is tried.
foreach ($alias in Get-Alias) { "alias $($alias.Name) $($alias.Definition)" }

$modules = 'Microsoft.PowerShell.Core', 'Microsoft.PowerShell.Management', 'Microsoft.PowerShell.Utility'
# A cmdlet has no parameters until its module is loaded.
Import-Module $modules[1..2]
foreach ($cmdlet in Get-Command -Module $modules -CommandType Cmdlet) {
    foreach ($parameter in $cmdlet.Parameters.Values) {
        $kind = if ($parameter.SwitchParameter) { 'switch' } else { 'value' }
        "parameter $($cmdlet.Name) $kind $($parameter.Name) $($parameter.Aliases)"
    }
}
