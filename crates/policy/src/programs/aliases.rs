//! PowerShell's built-in aliases, from Windows PowerShell 5.1 and from pwsh on every system.

use super::options::has;

/// Each is a cmdlet and then its aliases.
const ALIASES: &str = "add-content:ac add-pssnapin:asnp clear-content:clc clear-history:clhy clear-host:clear,cls \
    clear-item:cli clear-itemproperty:clp clear-variable:clv compare-object:compare,diff connect-pssession:cnsn \
    convert-path:cvpa convertfrom-string:cfs copy-item:copy,cp,cpi copy-itemproperty:cpp disable-psbreakpoint:dbp \
    disconnect-pssession:dnsn enable-psbreakpoint:ebp enter-pssession:etsn exit-pssession:exsn export-alias:epal \
    export-csv:epcsv export-pssession:epsn foreach-object:%,foreach format-custom:fc format-hex:fhx format-list:fl \
    format-table:ft format-wide:fw get-alias:gal get-childitem:dir,gci,ls get-clipboard:gcb get-command:gcm \
    get-computerinfo:gin get-content:cat,gc,type get-error:gerr get-history:ghy,h,history get-item:gi \
    get-itemproperty:gp get-itempropertyvalue:gpv get-job:gjb get-location:gl,pwd get-member:gm get-module:gmo \
    get-process:gps,ps get-psbreakpoint:gbp get-pscallstack:gcs get-psdrive:gdr get-pssession:gsn get-pssnapin:gsnp \
    get-service:gsv get-timezone:gtz get-unique:gu get-variable:gv get-wmiobject:gwmi group-object:group help:man \
    import-alias:ipal import-csv:ipcsv import-module:ipmo import-pssession:ipsn invoke-command:icm \
    invoke-expression:iex invoke-history:ihy,r invoke-item:ii invoke-restmethod:irm invoke-webrequest:curl,iwr,wget \
    invoke-wmimethod:iwmi measure-object:measure mkdir:md move-item:mi,move,mv move-itemproperty:mp new-alias:nal \
    new-item:ni new-module:nmo new-psdrive:mount,ndr new-pssession:nsn new-variable:nv out-gridview:ogv out-host:oh \
    out-printer:lp pop-location:popd push-location:pushd receive-job:rcjb receive-pssession:rcsn \
    remove-item:del,erase,rd,ri,rm,rmdir remove-itemproperty:rp remove-job:rjb remove-module:rmo \
    remove-psbreakpoint:rbp remove-psdrive:rdr remove-pssession:rsn remove-pssnapin:rsnp remove-variable:rv \
    remove-wmiobject:rwmi rename-item:ren,rni rename-itemproperty:rnp resolve-path:rvpa resume-job:rujb \
    select-object:select select-string:sls set-alias:sal set-clipboard:scb set-content:sc set-item:si \
    set-itemproperty:sp set-location:cd,chdir,sl set-psbreakpoint:sbp set-timezone:stz set-variable:set,sv \
    set-wmiinstance:swmi show-command:shcm sort-object:sort start-job:sajb start-process:saps,start \
    start-service:sasv start-sleep:sleep stop-job:spjb stop-process:kill,spps stop-service:spsv suspend-job:sujb \
    tee-object:tee trace-command:trcm wait-job:wjb where-object:?,where write-output:echo,write";

/// Some PowerShell lacks each of these aliases, and runs the program of that name instead.
const ALSO_PROGRAMS: &str = "ac cat clear compare cp cpp curl diff kill lp ls man md mkdir mount mv ps rm rmdir sc \
    sleep sort start tee wget write";

/// The cmdlet that has this name or alias, if it has any alias. Both are in lower case.
pub fn cmdlet_of(name: &str) -> Option<&'static str> {
    names_of_cmdlet(name)?.next()
}

/// That cmdlet's name, and then its aliases.
pub fn names_of_cmdlet(name: &str) -> Option<impl Iterator<Item = &'static str> + use<>> {
    let mut all = ALIASES.split(' ').filter(|it| it.contains(name)).map(|it| it.split([':', ',']));
    all.find(|names| names.clone().any(|it| it == name))
}

pub fn may_be_program(alias: &str) -> bool {
    has(ALSO_PROGRAMS, alias)
}
