% EnviroStream's ten queries for one time point, for clingo. The caller gives the last 70 minutes as
% reading(Measure, City, Value, MinutesAgo) in thousandths, with the heat level already worked out,
% and lasted(City, Level, Minutes) from the time point before.
city(C) :- reading(_,C,_,_).
mean(K,C,S/N) :- reading(K,C,_,B), B < 10, K = (pm10;pm2_5;wind),
    S = #sum{V,A : reading(K,C,V,A), A < 10}, N = #count{A : reading(K,C,_,A), A < 10}.
too_dusty(C,pm10) :- mean(pm10,C,M), M >= 50000.
too_dusty(C,pm2_5) :- mean(pm2_5,C,M), M >= 25000.
most(K,M) :- K = (pm10;pm2_5), M = #max{X : mean(K,_,X)}.
most_polluted(C,K) :- most(K,M), mean(K,C,M).

noisy_readings(C,N) :- city(C), N = #count{A : reading(noise,C,V,A), A < 60, limit(A,L), V > L}, N > 0.
quiet(C,A) :- reading(noise,C,V,A), V <= 85000.
last_quiet(C,A) :- city(C), A = #min{B : quiet(C,B)}.
noise_pollution(C) :- reading(noise,C,_,A), A >= 60, last_quiet(C,B), B > A.

discomfort(C,L) :- reading(heat,C,L,0), L > 2, #count{A : reading(heat,C,V,A), V > 2, A < 30} >= 3.
last_cool(C,A) :- city(C), A = #min{B : reading(heat,C,V,B), V <= 2}.
heat_wave(C) :- reading(heat,C,_,A), A >= 30, last_cool(C,B), B > A.

rainfall(C,S) :- city(C), S = #sum{V,A : reading(rain,C,V,A), A < 60}.
raining(C,light) :- rainfall(C,S), 0 < S, S <= 25000.
raining(C,moderate) :- rainfall(C,S), 25000 < S, S <= 76000.
raining(C,heavy) :- rainfall(C,S), S > 76000.
least(M) :- M = #min{S : rainfall(_,S)}.
least_rainy(C) :- least(M), rainfall(C,M).

beaufort(C,L) :- mean(wind,C,M), L = #count{B : bound(B), B <= M}.
wind_alert(C) :- beaufort(C,L), L > 6.
wind_duration(C,L,D+1) :- beaufort(C,L), lasted(C,L,D).
wind_duration(C,L,1) :- beaufort(C,L), not lasted(C,L,_).

#show too_dusty/2. #show most_polluted/2. #show noisy_readings/2. #show noise_pollution/1.
#show discomfort/2. #show heat_wave/1. #show rainfall/2. #show raining/2. #show least_rainy/1.
#show wind_alert/1. #show wind_duration/3. #show mean/3.
