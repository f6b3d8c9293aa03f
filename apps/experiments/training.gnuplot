# Arguments: the logs of a healthy run, a collapsed one and one without the penalty, and the picture to write.
set terminal pngcairo size 1200,1000 font "sans,11"
set output ARG4
set datafile separator ","
set datafile missing NaN
set grid ytics lc "#dddddd"
set lmargin 10
set xtics 1000
set format y "%h"
unset key
array logs = [ARG1, ARG2, ARG3]
array runs = ["healthy", "collapsed", "no penalty"]
array colours = ["#0072b2", "#d55e00", "#009e73"]
only(measure) = strcol(4) eq measure ? column(5) : NaN

set multiplot layout 5,3
do for [measure in "wasserstein penalty critic_gradient generator_gradient visit_divergence"] {
    if (measure eq "visit_divergence") { set yrange [0:0.7]; set xrange [0:*]; set ytics 0.1; set xlabel "Step" }
    do for [run = 1:3] {
        set title runs[run].": ".measure noenhanced offset 0,-0.7
        plot logs[run] using 2:(only(measure)) with lines lc rgb colours[run]
    }
}
unset multiplot
